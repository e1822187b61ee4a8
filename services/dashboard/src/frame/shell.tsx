import { Button, Text } from '@mantine/core';
import { IconDots, IconMapQuestion } from '@tabler/icons-react';
import { lazy, type ReactNode, Suspense, useEffect, useRef, useState } from 'react';
import { Link, Redirect, useLocation, useSearch } from 'wouter';
import { useMe } from '../api/session.ts';
import { Empty } from '../ui/states.tsx';
import { Boundary } from './boundary.tsx';
import { Logo } from './logo.tsx';
import { AccountLinks, SectionLinks } from './navigation.tsx';
import { Page } from './page.tsx';
import { sectionAt } from './sections.ts';
import classes from './shell.module.css';

const More = lazy(() => import('./more.tsx'));
const Toasts = lazy(() => import('./toasts.tsx'));

function SideBar(): ReactNode {
  return (
    <nav className={classes.sideBar} aria-label="Main">
      <div className={classes.brand}>
        <Logo size={34} />
      </div>
      <SectionLinks group="daily" />
      <Text className={classes.caption}>Set up</Text>
      <SectionLinks group="set-up" />
      <div className={classes.foot}>
        <AccountLinks />
      </div>
    </nav>
  );
}

function BottomBar({ isElsewhere }: { isElsewhere: boolean }): ReactNode {
  // Undefined until first opened, so that a laptop never loads the drawer.
  const [opened, setOpened] = useState<boolean>();
  return (
    <nav className={classes.bottomBar} aria-label="Main">
      <SectionLinks group="daily" />
      <button
        type="button"
        className={classes.link}
        aria-haspopup="dialog"
        aria-current={isElsewhere || undefined}
        onClick={() => setOpened(true)}
      >
        <IconDots size={22} stroke={1.7} aria-hidden />
        More
      </button>
      <Suspense>{opened !== undefined && <More opened={opened} close={() => setOpened(false)} />}</Suspense>
    </nav>
  );
}

function Elsewhere({ path }: { path: string }): ReactNode {
  const search = useSearch();
  // The OpenID provider's errors arrive at /sign-in, even for a signed-in user who was only confirming their identity.
  if (path === '/sign-in')
    return <Redirect to={search.includes('error=') ? `/account/security?${search}` : '/'} replace />;
  return (
    <Page title="Page not found">
      <Empty
        icon={IconMapQuestion}
        title="There is nothing at this address"
        action={
          <Button component={Link} href="/">
            Go to Now
          </Button>
        }
      />
    </Page>
  );
}

export function Shell(): ReactNode {
  const [path] = useLocation();
  const { role } = useMe();
  const section = sectionAt(path);
  const Shown = section && (!section.adminOnly || role === 'admin') ? section.page : undefined;
  const main = useRef<HTMLElement>(null);
  const before = useRef(section);

  // Reset the scroll position and the keyboard focus for a new section, as loading a new page would.
  useEffect(() => {
    if (before.current === section) return;
    before.current = section;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [section]);

  return (
    <>
      <a className={classes.skip} href="#main">
        Skip to content
      </a>
      <SideBar />
      <main id="main" ref={main} tabIndex={-1} className={classes.main}>
        <Boundary key={section?.path}>{Shown ? <Shown /> : <Elsewhere path={path} />}</Boundary>
      </main>
      <BottomBar isElsewhere={section?.group !== undefined && section.group !== 'daily'} />
      <Suspense>
        <Toasts />
      </Suspense>
    </>
  );
}
