import { Group, Text } from '@mantine/core';
import { IconMapPin } from '@tabler/icons-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { usePalette } from '../../map/palette.ts';
import type { Tone } from '../../map/types.ts';
import classes from './timeline.module.css';

/** Where a visit or stay stands in its list. */
export interface Listing {
  /** The day shown, as `formatDate` gives it. Without it the list spans days, and every time has its date. */
  day?: string;
  /** The zone of the whole list, where it has one. Its times then need not name it. */
  timeZone?: string;
  /** Its letter on the map. Search results have none. */
  letter?: string;
  isOpen: boolean;
  toggle: () => void;
}

interface EntryProps extends Listing {
  tone: Tone;
  /** Drawn hollow, as its name is only a guess. */
  isGuess?: boolean;
  /** For one that takes the place of what had the focus. */
  takesFocus?: boolean;
  title: ReactNode;
  label?: string;
  lines: ReactNode;
  /** A button beside the summary. */
  action?: ReactNode;
  details: ReactNode;
  /** Shown beneath it, open or not. */
  children?: ReactNode;
}

/** It wraps between its parts, so that a duration stays in one piece. */
export function Line({ children }: { children: string }): ReactNode {
  return (
    <Text span display="block" size="sm" c="dimmed">
      {children.split(/(?<= · )/).map((part) => (
        <span key={part} className={classes.part}>
          {part}
        </span>
      ))}
    </Text>
  );
}

/** One stop on the rail: a summary that opens to show its details. */
export function Entry(props: EntryProps): ReactNode {
  const { letter, isOpen, toggle, tone, isGuess, takesFocus, title, label, lines, action, details, children } = props;
  const palette = usePalette();
  const item = useRef<HTMLLIElement>(null);
  const summary = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (isOpen) item.current?.scrollIntoView({ block: 'nearest' });
  }, [isOpen]);
  useEffect(() => {
    if (takesFocus) summary.current?.focus();
  }, [takesFocus]);
  const colours = isGuess ? { color: palette[tone] } : { background: palette[tone], color: palette.halo };
  return (
    <li ref={item} className={classes.entry} data-open={isOpen || undefined}>
      <div className={classes.head}>
        <button ref={summary} type="button" className={classes.summary} aria-expanded={isOpen} onClick={toggle}>
          <span className={classes.stop} style={colours} data-hollow={isGuess || undefined} aria-hidden>
            {letter ?? <IconMapPin size={16} />}
          </span>
          <span className={classes.words}>
            <Group component="span" justify="space-between" align="baseline" wrap="nowrap" gap="xs">
              <Text span fw={600} miw={0}>
                {title}
              </Text>
              <Text span size="xs" c="dimmed" flex="none">
                {label}
              </Text>
            </Group>
            {lines}
          </span>
        </button>
        {!isOpen && action}
      </div>
      {children && <div className={classes.details}>{children}</div>}
      {isOpen && <div className={classes.details}>{details}</div>}
    </li>
  );
}
