import { Button, Group, SegmentedControl, Slider, Stack, Text } from '@mantine/core';
import { outlineFault, type Ring } from '@sojourn/core/geo';
import { IconPencil } from '@tabler/icons-react';
import { type ReactNode, useDeferredValue, useMemo } from 'react';
import { formatCount } from '../../../format/amounts.ts';
import { Problem } from '../../../ui/form.tsx';
import { RadiusField } from '../rule-fields.tsx';
import { converted, cornersOf, type Editing } from './draft.ts';

const SLIDER_METRES = { least: 20, most: 500 };

function RadiusFields({ radius, setRadius }: { radius: number; setRadius: (metres: number) => void }): ReactNode {
  return (
    <RadiusField value={radius} onChange={setRadius}>
      <Slider
        thumbLabel="Radius in metres"
        label={null}
        flex={1}
        mx="xs"
        step={5}
        min={SLIDER_METRES.least}
        max={SLIDER_METRES.most}
        value={Math.min(SLIDER_METRES.most, Math.max(SLIDER_METRES.least, radius))}
        onChange={setRadius}
      />
    </RadiusField>
  );
}

function OutlineProblem({ polygon }: { polygon: Ring[] }): ReactNode {
  const settled = useDeferredValue(polygon);
  const fault = useMemo(() => outlineFault(settled), [settled]);
  return fault && <Problem>This outline {fault.reason}.</Problem>;
}

export function ShapeFields({ draft: { shape, isDrawing, lastSwitch }, change }: Editing): ReactNode {
  if (!shape) return null;
  return (
    <Stack gap="xs">
      <SegmentedControl
        aria-label="Shape"
        data={['Circle', 'Polygon']}
        value={shape.polygon ? 'Polygon' : 'Circle'}
        onChange={() => {
          const to = converted(shape, lastSwitch);
          change({ shape: to, lastSwitch: { from: shape, to }, isDrawing: false });
        }}
      />
      {shape.polygon ? (
        <Group wrap="nowrap" justify="space-between">
          <Text size="sm" c="dimmed" role="status">
            {isDrawing
              ? 'Click each corner on the map, then the first one again. Sides must not cross.'
              : `${formatCount(cornersOf(shape.polygon[0]).length, 'corner')}. Drag one to move it, or double-click to remove it.`}
          </Text>
          <Button
            variant="default"
            flex="none"
            leftSection={!isDrawing && <IconPencil size={16} aria-hidden />}
            onClick={() => change({ isDrawing: !isDrawing })}
          >
            {isDrawing ? 'Stop drawing' : 'Draw'}
          </Button>
        </Group>
      ) : (
        <RadiusFields radius={shape.radius} setRadius={(radius) => change({ shape: { ...shape, radius } })} />
      )}
      {shape.polygon && !isDrawing && <OutlineProblem polygon={shape.polygon} />}
    </Stack>
  );
}
