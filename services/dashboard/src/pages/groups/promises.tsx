import { List } from '@mantine/core';
import type { ReactNode } from 'react';

/** What a group learns of a member, and what it never does. */
export function Promises(): ReactNode {
  return (
    <List size="sm" spacing={6} pl="md">
      <List.Item>Joining shares no visit. You agree to each place yourself, on a map.</List.Item>
      <List.Item>From then on, the group learns when you arrive at that place and when you leave.</List.Item>
      <List.Item>It never learns your position, your other places or your past.</List.Item>
      <List.Item>Your private places and pauses always win, and you can leave at any time.</List.Item>
    </List>
  );
}
