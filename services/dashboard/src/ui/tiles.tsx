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
    <div className={classes.tile}>
      <ThemeIcon variant="light" size={38} flex="none">
        <Picture size={22} stroke={1.7} aria-hidden />
      </ThemeIcon>
      <div>
        <Group gap="0 0.4rem">
          <button type="button" className={classes.title} aria-describedby={id} onClick={onClick}>
            {title}
          </button>
          {badges}
        </Group>
        <Text id={id} c="dimmed" size="sm">
          {children}
        </Text>
      </div>
    </div>
  );
}
