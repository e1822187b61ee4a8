import { Text } from '@mantine/core';
import { IconLogout } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { signOut, useMe } from '../api/session.ts';
import { notifyFailure } from '../ui/notify.ts';
import { SECTIONS, type Section, sectionAt } from './sections.ts';
import classes from './shell.module.css';

export function SectionLinks({ group, onFollow }: { group: Section['group']; onFollow?: () => void }): ReactNode {
  const [path] = useLocation();
  const { role } = useMe();
  return SECTIONS.filter((section) => section.group === group && (!section.adminOnly || role === 'admin')).map(
    (section) => (
      <Link
        key={section.path}
        href={section.path}
        className={classes.link}
        aria-current={section === sectionAt(path) ? 'page' : undefined}
        onClick={onFollow}
      >
        <section.icon size={22} stroke={1.7} aria-hidden />
        {section.label}
      </Link>
    ),
  );
}

export function AccountLinks({ onFollow }: { onFollow?: () => void }): ReactNode {
  return (
    <>
      <Text className={classes.caption} truncate>
        {useMe().email}
      </Text>
      <SectionLinks group="account" onFollow={onFollow} />
      <button type="button" className={classes.link} onClick={() => signOut().catch(notifyFailure)}>
        <IconLogout size={22} stroke={1.7} aria-hidden />
        Sign out
      </button>
    </>
  );
}
