import type { Routes } from '../http/api.ts';
import { adminAccountRoutes, adminUserRoutes } from './admin-user-routes.ts';
import { installationRoutes } from './installation-routes.ts';
import { invitationRoutes } from './invitation-routes.ts';
import { dataRoutes, meRoutes } from './me-routes.ts';
import { oidcLinkRoutes, oidcSignInRoutes } from './oidc-routes.ts';
import { passwordRoutes, resetRoutes } from './password-routes.ts';
import { sessionRoutes } from './session-routes.ts';
import { signInRoutes } from './sign-in-routes.ts';
import { signUpRoutes } from './sign-up-routes.ts';
import { tokenRoutes } from './token-routes.ts';
import { twoFactorRoutes } from './two-factor-routes.ts';

export const accountRoutes: Routes[] = [
  installationRoutes,
  signInRoutes,
  signUpRoutes,
  resetRoutes,
  oidcSignInRoutes,
  meRoutes,
  passwordRoutes,
  twoFactorRoutes,
  oidcLinkRoutes,
  sessionRoutes,
  tokenRoutes,
  dataRoutes,
  adminUserRoutes,
  adminAccountRoutes,
  invitationRoutes,
];
