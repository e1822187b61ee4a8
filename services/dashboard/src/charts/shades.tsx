import type { ReactNode } from 'react';
import classes from './charts.module.css';

const SHADES = [1, 2, 3, 4];

/** 0 for nothing at all, and otherwise 1 to 4. */
export function shadeOf(value: number, most: number): number {
  return value > 0 ? Math.min(SHADES.length, Math.ceil((SHADES.length * value) / most)) : 0;
}

export function ShadeLegend({ least, most }: { least: string; most: string }): ReactNode {
  return (
    <div className={classes.legend} aria-hidden>
      {least}&nbsp;
      {SHADES.map((shade) => (
        <span key={shade} className={classes.cell} data-shade={shade} />
      ))}
      &nbsp;{most}
    </div>
  );
}
