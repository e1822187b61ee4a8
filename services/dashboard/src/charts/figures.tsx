import type { ReactNode } from 'react';
import { Link } from 'wouter';
import classes from './charts.module.css';

export function Figures({ children }: { children: ReactNode }): ReactNode {
  return <dl className={classes.figures}>{children}</dl>;
}

interface FigureProps {
  label: string;
  value: string;
  /** Leads to the visits behind it. */
  href?: string;
  note?: string;
}

/** One headline number in `Figures`. */
export function Figure({ label, value, href, note }: FigureProps): ReactNode {
  return (
    <div>
      <dt>{label}</dt>
      <dd>{href ? <Link href={href}>{value}</Link> : value}</dd>
      {note && <dd>{note}</dd>}
    </div>
  );
}
