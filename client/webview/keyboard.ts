const directions: Readonly<Record<string, readonly [x: number, y: number]>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

type Target = HTMLElement | SVGElement;

/** The nearest target in a direction, where straying sideways costs more than going far. */
function neighbour(from: Target, targets: readonly Target[], [dx, dy]: readonly [number, number]): Target | undefined {
  const a = from.getBoundingClientRect();
  let best: { target: Target; cost: number } | undefined;
  for (const target of targets) {
    const b = target.getBoundingClientRect();
    const gapX = Math.max(b.left - a.right, a.left - b.right);
    const gapY = Math.max(b.top - a.bottom, a.top - b.bottom);
    const [along, across] = dx ? [gapX, gapY] : [gapY, gapX];
    const ahead = dx * (b.left - a.left) + dy * (b.top - a.top) > 0 && along > -2;
    const offCentre = Math.abs(dx ? b.top + b.bottom - a.top - a.bottom : b.left + b.right - a.left - a.right);
    const cost = along + 6 * Math.max(0, across) + offCentre / 20;
    if (ahead && cost < (best?.cost ?? Infinity)) best = { target, cost };
  }
  return best?.target;
}

/** A block is one tab stop. Inside it, the arrow keys, Home and End move between the things that can be selected. */
export function moveWithin(block: HTMLElement, event: KeyboardEvent): void {
  const targets = [...block.querySelectorAll<Target>('.pick')];
  const direction = directions[event.key];
  const isMove = direction || event.key === 'Home' || event.key === 'End';
  if (!isMove || targets.length === 0 || event.altKey || event.ctrlKey || event.metaKey) return;

  const current = targets.find((target) => target === event.target);
  let next: Target | undefined;
  if (!direction) next = targets.at(event.key === 'Home' ? 0 : -1);
  else if (current) next = neighbour(current, targets, direction);
  else next = targets.find((target) => target.classList.contains('selected')) ?? targets[0];
  if (!next) return;

  event.preventDefault();
  next.focus({ preventScroll: true });
  next.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  next.dispatchEvent(new MouseEvent('click', { bubbles: true }));
}
