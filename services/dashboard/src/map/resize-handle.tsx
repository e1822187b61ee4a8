import type { KeyboardEvent, PointerEvent, ReactNode } from 'react';
import classes from './map-page.module.css';

const PERCENT = { least: 10, most: 70, step: 10 };

interface ResizeHandleProps {
  /** The map's share of the page's height. */
  percent: number;
  onChange: (percent: number) => void;
}

/** On a phone, the panel's top edge, which is dragged to show more of the map or more of the panel. */
export function ResizeHandle({ percent, onChange }: ResizeHandleProps): ReactNode {
  const set = (wanted: number): void => onChange(Math.round(Math.min(PERCENT.most, Math.max(PERCENT.least, wanted))));
  function onPointerMove({ currentTarget, pointerId, clientY }: PointerEvent): void {
    const page = currentTarget.closest(`.${classes.page}`);
    if (page && currentTarget.hasPointerCapture(pointerId)) set((100 * clientY) / page.clientHeight);
  }
  function onKeyDown({ key }: KeyboardEvent): void {
    if (key === 'ArrowUp' || key === 'ArrowDown') set(percent + (key === 'ArrowUp' ? -PERCENT.step : PERCENT.step));
  }
  return (
    <hr
      className={classes.grip}
      tabIndex={0}
      aria-label="Height of the map"
      aria-valuenow={percent}
      aria-valuemin={PERCENT.least}
      aria-valuemax={PERCENT.most}
      onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
      {...{ onPointerMove, onKeyDown }}
    />
  );
}
