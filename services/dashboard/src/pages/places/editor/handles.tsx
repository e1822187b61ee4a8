import { between, distanceMetres, type Position, type Ring, type Shape, wrapDegrees } from '@sojourn/core/geo';
import { IconArrowsHorizontal, IconArrowsMove } from '@tabler/icons-react';
import {
  Fragment,
  type KeyboardEvent,
  lazy,
  type ReactNode,
  Suspense,
  useEffect,
  useMemo,
  useRef,
  useState,
} from 'react';
import { formatDistance } from '../../../format/amounts.ts';
import { useMap } from '../../../map/context.ts';
import { boundsOf, lonNear, travel } from '../../../map/geometry.ts';
import { EditedLayer } from '../../../map/layers.tsx';
import { Anchored } from '../../../map/pin.tsx';
import { MODES } from '../modes.ts';
import classes from '../places.module.css';
import { circleOf, cornersOf, type Editing, movedTo, polygonOf } from './draft.ts';

const Drawing = lazy(() => import('./drawing.tsx'));

/** An outline with more corners, as from a file, gets no corner handles. It can only be moved whole or redrawn. */
const MAX_HANDLES = 100;
const NUDGE_PIXELS = 5;
const ARROWS: Record<string, [x: number, y: number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

interface HandleProps extends Position {
  label: string;
  onMove: (to: Position) => void;
  onRemove?: () => void;
  children?: ReactNode;
}

/** Moved by dragging, or by the arrow keys. */
function Handle({ lat, lon, label, onMove, onRemove, children }: HandleProps): ReactNode {
  const map = useMap();
  // Handled in the capture phase. Otherwise MapLibre would see an arrow key first, and pan the map.
  function onKeyDownCapture(event: KeyboardEvent): void {
    if (event.key === 'Delete' || event.key === 'Backspace') onRemove?.();
    const arrow = ARROWS[event.key];
    if (!arrow) return;
    event.preventDefault();
    event.stopPropagation();
    const { x, y } = map.project([lonNear(lon, map.getCenter().lng), lat]);
    const to = map.unproject([x + arrow[0] * NUDGE_PIXELS, y + arrow[1] * NUDGE_PIXELS]).wrap();
    onMove({ lat: to.lat, lon: to.lng });
  }
  return (
    <Anchored lat={lat} lon={lon} raised onDrag={onMove}>
      <button
        type="button"
        className={classes.handle}
        aria-label={`${label}. Arrow keys move it${onRemove ? ', and Delete removes it' : ''}.`}
        onKeyDownCapture={onKeyDownCapture}
        onDoubleClickCapture={(event) => {
          event.stopPropagation();
          onRemove?.();
        }}
      >
        {children}
      </button>
    </Anchored>
  );
}

interface ReshapeProps {
  shape: Shape;
  reshape: (shape: Shape) => void;
}

function RadiusHandle({ shape, reshape }: ReshapeProps): ReactNode {
  const radius = shape.radius ?? 0;
  const [bearing, setBearing] = useState(Math.PI / 2);
  const [lon, lat] = travel(shape, radius, bearing);
  const map = useMap();
  const seenRadius = useRef(radius);
  // Refit the view when a radius that is typed or set by the slider outgrows it, but not while the radius is dragged.
  useEffect(() => {
    if (radius === seenRadius.current) return;
    seenRadius.current = radius;
    const bounds = boundsOf([shape]);
    const camera = map.cameraForBounds(bounds, { padding: map.getContainer().clientHeight / 10 });
    if (camera?.zoom !== undefined && camera.zoom < map.getZoom()) map.jumpTo(camera);
  }, [map, shape, radius]);
  function moveTo(to: Position): void {
    setBearing(Math.atan2(wrapDegrees(to.lon - shape.lon) * Math.cos((lat * Math.PI) / 180), to.lat - shape.lat));
    const circle = circleOf(shape, distanceMetres(shape, to));
    seenRadius.current = circle.radius ?? 0;
    reshape(circle);
  }
  return (
    <Handle lat={lat} lon={lon} label={`Edge, ${formatDistance(radius)} out`} onMove={moveTo}>
      <IconArrowsHorizontal size={14} aria-hidden />
      <span className={classes.measure}>{formatDistance(radius)}</span>
    </Handle>
  );
}

function CornerHandles({ shape, reshape }: ReshapeProps): ReactNode {
  const [outline, ...holes] = shape.polygon ?? [];
  const corners = cornersOf(outline);
  if (corners.length > MAX_HANDLES) return null;
  const splice = (at: number, removed: number, ...added: Ring): void => {
    const ring = corners.toSpliced(at, removed, ...added);
    reshape(polygonOf([[...ring, ...ring.slice(0, 1)], ...holes]));
  };
  return corners.map(([lon, lat], index) => {
    const [nextLon, nextLat] = corners[(index + 1) % corners.length] ?? [lon, lat];
    const middle = between({ lat, lon }, { lat: nextLat, lon: nextLon }, 0.5);
    return (
      <Fragment key={index}>
        <Handle
          lat={lat}
          lon={lon}
          label={`Corner ${index + 1}`}
          onMove={(to) => splice(index, 1, [to.lon, to.lat])}
          onRemove={corners.length > 3 ? () => splice(index, 1) : undefined}
        />
        <Anchored {...middle}>
          <button
            type="button"
            className={classes.midpoint}
            aria-label={`Add a corner after corner ${index + 1}`}
            onClick={() => splice(index + 1, 0, [middle.lon, middle.lat])}
          >
            +
          </button>
        </Anchored>
      </Fragment>
    );
  });
}

/** The place being edited, on the map. */
export default function Handles({ draft: { shape, mode, isDrawing }, saved, change }: Editing): ReactNode {
  const { tone } = MODES[mode];
  const drawn = useMemo(
    () => shape && { ...shape, id: 'draft', tone, emphasised: !isDrawing, proposed: isDrawing },
    [shape, tone, isDrawing],
  );
  const reshape = (next: Shape): void => change({ shape: next, isDrawing: false });
  return (
    <>
      {drawn && <EditedLayer place={drawn} />}
      <Suspense>{isDrawing && <Drawing tone={tone} onDrawn={(rings) => reshape(polygonOf(rings))} />}</Suspense>
      {shape && !isDrawing && !saved?.group && (
        <>
          <Handle lat={shape.lat} lon={shape.lon} label="Centre" onMove={(to) => reshape(movedTo(shape, to))}>
            <IconArrowsMove size={14} aria-hidden />
          </Handle>
          {shape.polygon ? <CornerHandles {...{ shape, reshape }} /> : <RadiusHandle {...{ shape, reshape }} />}
        </>
      )}
    </>
  );
}
