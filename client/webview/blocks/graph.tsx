import { useMemo, useState } from 'preact/hooks';
import type { Graph, GraphEdge } from '../../../server/src/core/view';
import { IconButton } from '../icons';
import { useSurface } from '../surface';
import { classes, looksOf, usePicker } from './item';
import { type Box, drawableNodes, layOut, type Route, sizeOf } from './layout';
import { Scroller } from './scroller';
import { useViewport } from './viewport';

function EdgeView({ edge, route, lit }: { edge: GraphEdge<string>; route: Route; lit: boolean }) {
  const { x, y } = route.label;
  const half = (edge.label?.length ?? 0) * 3.1 + 3;
  return (
    <g class={classes('edge', edge.tone, edge.carried && 'carried', lit && 'lit')}>
      {edge.tooltip && <title>{edge.tooltip}</title>}
      <path class="wire" d={route.path} />
      <path class="arrow" d={route.arrow} />
      {edge.label && (
        <>
          <rect x={x - half} y={y - 6} width={2 * half} height={12} rx={6} />
          <text x={x} y={y + 3.5}>
            {edge.label}
          </text>
        </>
      )}
    </g>
  );
}

function NodeShape({ node, box }: { node: Graph<string>['nodes'][number]; box: Box }) {
  const { x, y, width, height } = box;
  return (
    <>
      {node.tooltip && <title>{node.tooltip}</title>}
      <rect x={x - width / 2} y={y - height / 2} width={width} height={height} rx={6} />
      <text x={x} y={y + (node.detail ? -2 : 4)}>
        {node.text}
        {node.subscript && <tspan dy={3}>{node.subscript}</tspan>}
      </text>
      {node.detail && (
        <text class="detail" x={x} y={y + 12}>
          {node.detail}
        </text>
      )}
    </>
  );
}

function Drawing({ block }: { block: Graph<string> }) {
  const { labels, select } = useSurface();
  // Most edits and every better schedule leave the shape alone, and then the picture must not jump.
  const shape = JSON.stringify([block.nodes.map(sizeOf), block.edges.map((e) => [e.from, e.to, e.carried, e.tone])]);
  const layout = useMemo(() => layOut(block), [shape]);
  const { box, scale, zoom, fit, gestures } = useViewport(layout.width, layout.height);

  const picker = usePicker(block.nodes.map((node) => node.span));
  const [hovered, setHovered] = useState<number>();
  const inFocus = (node: number) => (hovered === undefined ? picker.has(block.nodes[node].span) : node === hovered);
  const isLit = (edge: GraphEdge<string>) => inFocus(edge.from) || inFocus(edge.to);
  const neighbours = new Set(block.edges.filter(isLit).flatMap((edge) => [edge.from, edge.to]));
  const prominence = (edge: GraphEdge<string>) => (isLit(edge) ? 2 : edge.tone ? 1 : 0);
  const order = [...block.edges.keys()].sort((a, b) => prominence(block.edges[a]) - prominence(block.edges[b]));

  return (
    <figure class="graph">
      <Scroller class="canvas" box={box} {...gestures}>
        <svg
          class={classes(hovered !== undefined && 'tracing')}
          aria-label={labels.graph}
          viewBox={`0 0 ${layout.width} ${layout.height}`}
          width={layout.width * scale}
          height={layout.height * scale}
        >
          <g>
            {order.map((at) => (
              <EdgeView key={at} edge={block.edges[at]} route={layout.edges[at]} lit={isLit(block.edges[at])} />
            ))}
          </g>
          {block.nodes.map((node, at) => (
            <g
              {...picker.attributes(
                node.span,
                classes('node', looksOf(node), (inFocus(at) || neighbours.has(at)) && 'lit'),
              )}
              onPointerEnter={() => setHovered(at)}
              onPointerLeave={() => setHovered(undefined)}
            >
              <NodeShape node={node} box={layout.nodes[at]} />
            </g>
          ))}
        </svg>
      </Scroller>
      {select && (
        <div class="zoom">
          <IconButton icon="minus" label={labels.zoomOut} onClick={() => zoom(0.8)} />
          <IconButton icon="plus" label={labels.zoomIn} onClick={() => zoom(1.25)} />
          <IconButton icon="fit" label={labels.fit} onClick={fit} />
        </div>
      )}
      <figcaption>
        {block.legend?.map((item) => (
          <span class={classes('key', looksOf(item))} title={item.tooltip}>
            {(item.series !== undefined || (item.tone && item.tone !== 'muted')) && <i />}
            {item.text}
          </span>
        ))}
      </figcaption>
    </figure>
  );
}

export function GraphView({ block }: { block: Graph<string> }) {
  const { labels } = useSurface();
  if (block.nodes.length > drawableNodes) return <p class="muted">{labels.tooLarge}</p>;
  return block.nodes.length > 0 ? <Drawing block={block} /> : null;
}
