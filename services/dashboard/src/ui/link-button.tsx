import { Button, type ButtonProps } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'wouter';

/** A link to another page, which looks like a button. */
export function LinkButton(props: ButtonProps & { href: string; 'aria-label'?: string }): ReactNode {
  return <Button component={Link} variant="default" flex="none" {...props} />;
}
