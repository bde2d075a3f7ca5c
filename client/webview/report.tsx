import { useState } from 'preact/hooks';
import type { Span } from '../../server/src/core/source';
import type { Labels } from './labels';
import type { PageData } from './messages';
import { PanelView } from './panel';
import { SurfaceContext } from './surface';

/** Panels on a page of their own. With no editor to follow, a click lights up the same instruction everywhere. */
export function Report({ title, panels, labels }: NonNullable<PageData['report']> & { labels: Labels }) {
  const [selection, select] = useState<Span>();
  const saveSvg = (svg: string) => {
    const link = document.createElement('a');
    link.href = URL.createObjectURL(new Blob([svg], { type: 'image/svg+xml' }));
    link.download = `${title}.svg`;
    link.click();
    URL.revokeObjectURL(link.href);
  };
  return (
    <SurfaceContext.Provider value={{ labels, selection, select: (span) => select(span), saveSvg }}>
      <div class="masthead">
        <b>Slotwise</b>
        <span>{title}</span>
      </div>
      {panels.length === 0 && <p class="muted">{labels.empty}</p>}
      {panels.length > 1 && (
        <ol class="index" aria-label={labels.contents}>
          {panels.map((panel, at) => (
            <li>
              <a href={`#panel-${at + 1}`}>{panel.title}</a>
            </li>
          ))}
        </ol>
      )}
      {panels.map((panel, at) => (
        <div id={`panel-${at + 1}`} class="page">
          <PanelView panel={panel} />
        </div>
      ))}
    </SurfaceContext.Provider>
  );
}
