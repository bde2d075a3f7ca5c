import { render } from 'preact';
import { labelsFor } from './labels';
import { type Editor, Live } from './live';
import type { PageData } from './messages';
import { Report } from './report';

declare function acquireVsCodeApi(): Editor;

const { locale, report }: PageData = JSON.parse(document.getElementById('data')?.textContent ?? '');
const labels = labelsFor(locale);
const root = document.getElementsByTagName('main')[0];
root.replaceChildren();
render(report ? <Report {...report} labels={labels} /> : <Live editor={acquireVsCodeApi()} labels={labels} />, root);
