import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useSurface } from '../surface';
import { bringIntoView } from './scroller';

/** Below this, 12-pixel text is hard to read, so a large graph opens at this scale and scrolls. */
const readable = 0.75;
const largest = 2.5;
/** The share of the window's height that styles/blocks.css lets a block take. */
const tallest = 0.78;

/** Zooms and pans a drawing of this size inside a box that scrolls. */
export function useViewport(width: number, height: number) {
  const interactive = useSurface().select !== undefined;
  const box = useRef<HTMLDivElement>(null);
  const [boxWidth, setBoxWidth] = useState<number>();
  const [chosen, setChosen] = useState<number>();
  const scale = chosen ?? Math.min(1, Math.max(readable, (boxWidth ?? width) / width));
  const scrollAfterZoom = useRef<ScrollToOptions>(undefined);

  useLayoutEffect(() => {
    const element = box.current;
    if (!element || !interactive) return undefined;
    const measure = () => setBoxWidth(element.offsetWidth - 16);
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, [interactive]);

  // A wide graph opens on its marked nodes, as its top left corner is often empty.
  const measured = boxWidth !== undefined;
  useLayoutEffect(() => {
    const first = box.current?.querySelector('.node.warning, .node.accent') ?? box.current?.querySelector('.node');
    if (measured && box.current && first) bringIntoView(box.current, [first]);
  }, [measured]);

  useLayoutEffect(() => {
    if (scrollAfterZoom.current) box.current?.scrollTo(scrollAfterZoom.current);
    scrollAfterZoom.current = undefined;
  });

  const whole = () => Math.min(1, (boxWidth ?? width) / width, (innerHeight * tallest - 16) / height);

  /** Keeps the point under the pointer, or else the middle, where it is. */
  function zoom(factor: number, pointer?: MouseEvent) {
    if (!box.current) return;
    const { scrollLeft, scrollTop } = box.current;
    const frame = box.current.getBoundingClientRect();
    const x = pointer ? pointer.clientX - frame.left : frame.width / 2;
    const y = pointer ? pointer.clientY - frame.top : frame.height / 2;
    const next = Math.min(largest, Math.max(Math.min(whole(), readable), scale * factor));
    scrollAfterZoom.current = {
      left: ((scrollLeft + x) * next) / scale - x,
      top: ((scrollTop + y) * next) / scale - y,
    };
    setChosen(next);
  }

  const fit = () => setChosen(whole());
  const keys: Record<string, () => void> = {
    '+': () => zoom(1.25),
    '=': () => zoom(1.25),
    '-': () => zoom(0.8),
    0: fit,
  };
  const gestures = {
    // Browsers report a pinch as the wheel with Ctrl held.
    onWheel(event: WheelEvent) {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      zoom(Math.exp(-Math.max(-40, Math.min(40, event.deltaY)) / 200), event);
    },
    onPointerMove(event: PointerEvent) {
      const onDrawing = event.target instanceof SVGElement && event.pointerType === 'mouse';
      if (event.buttons === 1 && onDrawing) box.current?.scrollBy(-event.movementX, -event.movementY);
    },
    onKeyPress: (event: KeyboardEvent) => keys[event.key]?.(),
  };
  return { box, scale, zoom, fit, gestures };
}
