import { type ReactNode, useRef } from 'react';
import { api, body } from '../../api/client.ts';
import { useMe } from '../../api/session.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { Notice } from '../../ui/notice.tsx';

/** How the server's refusal starts. Anchored, so that words quoted from another server cannot name a host. */
const REFUSAL = /^(\S+:\d+) is a private address\./;

interface AllowHostProps {
  /** Any message. Only the refusal of a private host shows anything, and only to an administrator. */
  refusal: string | undefined;
  /** Without it, the form around this is submitted again. */
  retry?: () => Promise<unknown>;
}

export function AllowHost({ refusal = '', retry }: AllowHostProps): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  const { role } = useMe();
  const host = REFUSAL.exec(refusal)?.[1];
  if (!host || role !== 'admin') return null;
  const allow = async (): Promise<void> => {
    await body(api.POST('/api/v1/admin/private-hosts', { body: { host } }));
    await (retry ? retry() : box.current?.closest('form')?.requestSubmit());
  };
  return (
    <div ref={box}>
      <Notice action={<ActionButton run={allow}>Allow and try again</ActionButton>}>
        You can let your own trackers and destinations reach {host}. Other users still cannot, and you can withdraw it
        under Admin.
      </Notice>
    </div>
  );
}
