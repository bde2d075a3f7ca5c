import { useEffect, useRef, useState } from 'preact/hooks';
import { useSurface } from './surface';

/** Tabs that stay at the top of a long panel: each jumps to a section, and the one being read is marked. */
export function Contents({ titles }: { titles: readonly string[] }) {
  const { labels } = useSurface();
  const bar = useRef<HTMLElement>(null);
  const [current, setCurrent] = useState(0);
  const headings = () => [...(bar.current?.parentElement?.querySelectorAll('h2') ?? [])];
  const distanceTo = (heading: Element) => heading.getBoundingClientRect().top - (bar.current?.offsetHeight ?? 0);

  useEffect(() => {
    const track = () =>
      setCurrent(
        Math.max(
          0,
          headings().findLastIndex((heading) => distanceTo(heading) < 60),
        ),
      );
    addEventListener('scroll', track);
    return () => removeEventListener('scroll', track);
  }, []);

  function goTo(at: number) {
    const heading = headings()[at];
    heading.focus({ preventScroll: true });
    scrollBy(0, distanceTo(heading) - 12);
    // After the scroll event, as the last sections may never reach the top.
    requestAnimationFrame(() => setCurrent(at));
  }

  return (
    <nav ref={bar} aria-label={labels.contents}>
      {titles.map((title, at) => (
        <button type="button" aria-current={at === current} onClick={() => goTo(at)}>
          {title}
        </button>
      ))}
    </nav>
  );
}
