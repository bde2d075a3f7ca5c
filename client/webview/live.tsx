import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import type { Span } from '../../server/src/core/source';
import type { PanelState } from '../../server/src/core/view';
import type { Labels } from './labels';
import type { FromWebview, Saved, ToWebview } from './messages';
import { PanelView, svgOf } from './panel';
import { type Surface, SurfaceContext } from './surface';

export interface Editor {
  postMessage(message: FromWebview): void;
  getState(): Saved | undefined;
  setState(state: Saved): void;
}

/** A panel in VS Code, which follows the editor. */
export function Live({ editor, labels }: { editor: Editor; labels: Labels }) {
  const [shown, setShown] = useState(editor.getState());
  const [stale, setStale] = useState<string>();
  const [selection, setSelection] = useState<Span>();
  const [pending, setPending] = useState<PanelState>({});
  const saveSvg = (svg: string) => editor.postMessage({ kind: 'saveSvg', svg });

  function show({ address, panel }: Saved) {
    const before = editor.getState()?.address;
    const isSame = before?.uri === address.uri && before.id === address.id;
    editor.setState({ address, panel });
    setShown({ address, panel });
    setStale(undefined);
    setPending((values) =>
      Object.fromEntries(Object.entries(values).filter(([name, value]) => isSame && address.state[name] !== value)),
    );
  }

  useLayoutEffect(() => {
    addEventListener('message', ({ data }: MessageEvent<ToWebview>) => {
      const panel = editor.getState()?.panel;
      if (data.kind === 'show') show(data);
      else if (data.kind === 'stale') setStale(data.reason);
      else if (data.kind === 'cursor') setSelection(data.selection);
      else if (data.kind === 'snapshot' && panel) saveSvg(svgOf(panel, labels));
    });
    editor.postMessage({ kind: 'ready' });
  }, []);

  const identity = `${shown?.address.uri} ${shown?.address.id}`;
  useEffect(() => scrollTo(0, 0), [identity]);

  const surface: Surface = {
    labels,
    selection,
    pending,
    saveSvg,
    saveHtml: () => editor.postMessage({ kind: 'saveHtml' }),
    select(span, focus) {
      setSelection(span);
      editor.postMessage({ kind: 'select', span, focus });
    },
    setControl(name, value) {
      setPending((values) => ({ ...values, [name]: value }));
      editor.postMessage({ kind: 'control', name, value });
    },
  };
  return (
    <SurfaceContext.Provider value={surface}>
      <div class="notice" role="status">
        {stale}
      </div>
      <div class={stale && 'stale'}>{shown && <PanelView key={identity} panel={shown.panel} />}</div>
    </SurfaceContext.Provider>
  );
}
