import { createContext, use } from 'react';
import type { Schemas } from '../api/client';
import type { Realm } from '../address/address';

export interface Viewer {
  readonly isAdmin: boolean;
  /** Undefined on the admin's own pages. */
  readonly realm: Realm | undefined;
  readonly tenantName: string | null;
  readonly may: (scope: Schemas['CallerView']['scopes'][number]) => boolean;
}

export const SessionContext = createContext<Viewer | undefined>(undefined);

export function useSession(): Viewer {
  return use(SessionContext) as Viewer;
}
