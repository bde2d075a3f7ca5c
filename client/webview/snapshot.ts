/*
 * Traces laid-out HTML as plain SVG shapes and text. SVG's own way to hold HTML, foreignObject,
 * comes out blank in word processors and LaTeX, which is where lab reports are written.
 */

const namespace = 'http://www.w3.org/2000/svg';

type Attributes = Record<string, string | number>;

function shape(name: string, attributes: Attributes): SVGElement {
  const element = document.createElementNS(namespace, name);
  for (const [key, value] of Object.entries(attributes)) {
    element.setAttribute(key, typeof value === 'number' ? String(Math.round(value * 10) / 10) : value);
  }
  return element;
}

/** Mixed colours are computed as `color(srgb ...)`, which older programs do not read. */
function paint(colour: string): string {
  const numbers = colour.match(/[\d.]+(?:e-\d+)?/g)?.map(Number);
  if (!numbers || numbers[3] === 0) return 'none';
  const bytes = numbers.slice(0, 3).map((part) => Math.round(colour.startsWith('color') ? part * 255 : part));
  return `#${bytes.map((byte) => byte.toString(16).padStart(2, '0')).join('')}`;
}

function fontOf(style: CSSStyleDeclaration): Attributes {
  return { 'font-family': style.fontFamily, 'font-size': style.fontSize, 'font-weight': style.fontWeight };
}

/** The pieces of a text, one for each line that it was wrapped onto, and cut at tabs, which SVG does not honour. */
function runsOf(node: Text): { text: string; box: DOMRect }[] {
  const range = document.createRange();
  const boxOf = (start: number, end: number) => {
    range.setStart(node, start);
    range.setEnd(node, end);
    return range.getBoundingClientRect();
  };
  const runs: { start: number; end: number; top: number }[] = [];
  for (const { index, 0: piece } of node.data.matchAll(/[^\s\u2e80-\uffff]+|\S/gu)) {
    const { top } = boxOf(index, index + piece.length);
    const last = runs.at(-1);
    if (last?.top === top && node.data.slice(last.end, index).length <= 1 && node.data[last.end] !== '\t') {
      last.end = index + piece.length;
    } else runs.push({ start: index, end: index + piece.length, top });
  }
  return runs.map(({ start, end }) => ({ text: node.data.slice(start, end), box: boxOf(start, end) }));
}

function boxShapes(element: Element, style: CSSStyleDeclaration): SVGElement[] {
  const shapes: SVGElement[] = [];
  const fill = paint(style.backgroundColor);
  const rx = Number.parseFloat(style.borderTopLeftRadius);
  const border = (side: string) =>
    Number.parseFloat(style.getPropertyValue(`border-${side}-width`)) > 0
      ? paint(style.getPropertyValue(`border-${side}-color`))
      : 'none';
  for (const { x, y, width, height, right, bottom } of element.getClientRects()) {
    const sides = {
      top: { x1: x, y1: y, x2: right, y2: y },
      bottom: { x1: x, y1: bottom - 0.5, x2: right, y2: bottom - 0.5 },
      left: { x1: x + 0.5, y1: y, x2: x + 0.5, y2: bottom },
      right: { x1: right - 0.5, y1: y, x2: right - 0.5, y2: bottom },
    };
    const framed = Object.keys(sides).every((side) => border(side) !== 'none');
    if (fill !== 'none' || framed) {
      shapes.push(shape('rect', { x, y, width, height, rx, fill, stroke: framed ? border('top') : 'none' }));
    }
    for (const [side, line] of framed ? [] : Object.entries(sides)) {
      if (border(side) !== 'none') shapes.push(shape('line', { ...line, stroke: border(side) }));
    }
  }
  return shapes;
}

/** A copy of a drawing that needs no style sheet. */
function drawing(original: SVGSVGElement): SVGElement {
  const { x, y } = original.getBoundingClientRect();
  const copy = shape('g', { transform: `translate(${x} ${y})` });
  copy.append(...original.cloneNode(true).childNodes);
  const copies = copy.querySelectorAll('*');
  original.querySelectorAll('*').forEach((element, at) => {
    const style = getComputedStyle(element);
    const looks = element.matches('text, tspan')
      ? { ...fontOf(style), 'text-anchor': style.textAnchor }
      : { stroke: paint(style.stroke), 'stroke-width': style.strokeWidth, 'stroke-dasharray': style.strokeDasharray };
    copies[at].removeAttribute('class');
    if (element.matches('g, title')) return;
    for (const [key, value] of Object.entries({ ...looks, fill: paint(style.fill) })) {
      copies[at].setAttribute(key, String(value));
    }
  });
  return copy;
}

function trace(element: Element, into: SVGElement): void {
  if (element instanceof SVGSVGElement) {
    into.append(drawing(element));
    return;
  }
  const style = getComputedStyle(element);
  if (style.display === 'none') return;
  into.append(...boxShapes(element, style));
  if (style.display === 'list-item') {
    const { x, y } = element.getBoundingClientRect();
    into.append(shape('circle', { cx: x - 10, cy: y + 10, r: 2, fill: paint(style.color) }));
  }
  for (const child of element.childNodes) {
    if (child instanceof Element) trace(child, into);
    if (!(child instanceof Text)) continue;
    for (const { text, box } of runsOf(child)) {
      const place = { x: box.x, y: box.top + box.height * 0.8, textLength: box.width };
      into.appendChild(shape('text', { ...place, ...fontOf(style), fill: paint(style.color) })).append(text);
    }
  }
}

export function snapshot(root: HTMLElement): string {
  const { x, y, width, height } = root.getBoundingClientRect();
  const svg = shape('svg', { width, height, viewBox: `${x} ${y} ${width} ${height}` });
  trace(root, svg);
  // XML cannot hold most control characters, even escaped.
  return new XMLSerializer().serializeToString(svg).replace(/[^\P{Cc}\t\n\r]/gu, '\ufffd');
}
