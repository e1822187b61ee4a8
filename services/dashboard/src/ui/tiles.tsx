import { Group, Text, ThemeIcon } from '@mantine/core';
import type { Icon } from '@tabler/icons-react';
import { type ReactNode, useId } from 'react';
import classes from './tiles.module.css';

export function Tiles({ children }: { children: ReactNode }): ReactNode {
  return <div className={classes.tiles}>{children}</div>;
}

interface TileProps {
  icon: Icon;
  title: string;
  badges?: ReactNode;
  onClick: () => void;
  children: ReactNode;
}

/** One of several choices, each of which needs a sentence. */
export function Tile({ icon: Picture, title, badges, onClick, children }: TileProps): ReactNode {
  const id = useId();
  return (
    <button type="button" className={classes.tile} aria-label={title} aria-describedby={id} onClick={onClick}>
      <ThemeIcon component="span" variant="light" size={38} flex="none">
        <Picture size={22} stroke={1.7} aria-hidden />
      </ThemeIcon>
      <span id={id}>
        <Group component="span" gap="0 0.4rem">
          <Text span fw={600}>
            {title}
          </Text>
          {badges}
        </Group>
        <Text span display="block" c="dimmed" size="sm">
          {children}
        </Text>
      </span>
    </button>
  );
}
