import { type ReactNode, useEffect, useEffectEvent } from 'react';
import { TerraDraw, TerraDrawPolygonMode, ValidateNotSelfIntersecting } from 'terra-draw';
import { TerraDrawMapLibreGLAdapter } from 'terra-draw-maplibre-gl-adapter';
import { useMap } from '../../../map/context.ts';
import { usePalette } from '../../../map/palette.ts';
import type { Tone } from '../../../map/types.ts';

/** About a centimetre. */
const DECIMALS = 7;
/** How near a click must be to the first corner to close the outline. */
const CLOSING_PIXELS = 20;

/** While it is mounted, clicks on the map draw an outline. */
export default function Drawing({ tone, onDrawn }: { tone: Tone; onDrawn: (rings: number[][][]) => void }): ReactNode {
  const map = useMap();
  const { [tone]: colour, halo } = usePalette();
  const finish = useEffectEvent(onDrawn);
  useEffect(() => {
    const mode = new TerraDrawPolygonMode({
      pointerDistance: CLOSING_PIXELS,
      showCoordinatePoints: true,
      validation: (outline, { updateType }) =>
        updateType === 'finish' ? ValidateNotSelfIntersecting(outline) : { valid: true },
      styles: {
        fillColor: colour,
        fillOpacity: 0.2,
        outlineColor: colour,
        outlineWidth: 3,
        coordinatePointColor: colour,
        closingPointColor: halo,
        closingPointOutlineColor: colour,
        closingPointOutlineWidth: 3,
        closingPointWidth: 6,
      },
    });
    const adapter = new TerraDrawMapLibreGLAdapter({ map, coordinatePrecision: DECIMALS });
    const draw = new TerraDraw({ adapter, modes: [mode] });
    draw.on('finish', (id) => {
      const geometry = draw.getSnapshotFeature(id)?.geometry;
      if (geometry?.type === 'Polygon') finish(geometry.coordinates);
    });
    draw.start();
    draw.setMode(mode.mode);
    return () => draw.stop();
  }, [map, colour, halo]);
  return null;
}
