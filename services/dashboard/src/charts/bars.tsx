import { Button } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import classes from './charts.module.css';

const FIRST_ROWS = 6;
const MORE_ROWS = 25;

export interface Bar {
  href: string;
  name: string;
  value: number;
  /** The part of `value` that is drawn hatched. */
  estimated?: number;
  /** `value`, in words. */
  amount: string;
  detail?: string;
}

interface BarsProps<Item> {
  label: string;
  items: Item[];
  /** Called only for those on show, of what may be thousands. */
  barOf(item: Item): Bar;
}

/** A bar chart that is also its own text: a list of links, each with its figure. */
export function Bars<Item>({ label, items, barOf }: BarsProps<Item>): ReactNode {
  const [count, setCount] = useState(FIRST_ROWS);
  const bars = items.slice(0, count).map(barOf);
  const longest = Math.max(...bars.map(({ value }) => value));
  const percent = (part: number, whole: number): string => `${(100 * part) / (whole || 1)}%`;
  return (
    <>
      <ol className={classes.bars} aria-label={label}>
        {bars.map(({ href, name, value, estimated = 0, amount, detail }) => (
          <li key={href}>
            <Link href={href} className={classes.bar}>
              <span className={classes.name}>{name}</span> <span className={classes.amount}>{amount}</span>
              <span className={classes.track}>
                <span className={classes.length} style={{ width: percent(value, longest) }} hidden={value === 0}>
                  <span className={classes.estimated} style={{ width: percent(estimated, value) }} />
                </span>
              </span>{' '}
              {detail && <span className={classes.detail}>{detail}</span>}
            </Link>
          </li>
        ))}
      </ol>
      {count < items.length && (
        <Button variant="subtle" size="compact-sm" onClick={() => setCount(count + MORE_ROWS)}>
          Show more
        </Button>
      )}
    </>
  );
}
