import { parseAddress } from '../address/address';
import { settleAt } from '../address/place';
import { type ApiError, call } from '../api/client';
import { credential, signInAsStaff } from '../api/credential';
import { tabStorage } from '../storage';
import { createStore } from '../store';

const RETURN_PAGE = '/panel/signed-in';
const PENDING = 'aviso.sign-in';

/**
 * What a tab keeps while it is away at the issuer. The page to open afterwards never leaves the tab, so nobody can make
 * a sign-in end at an address of their choosing.
 */
interface Pending {
  readonly ticket?: string;
  readonly pathname?: string;
  readonly search?: string;
}

export const staffSignIn = createStore<{ isOut?: boolean; error?: ApiError }>({}, () => {});

function track(step: () => Promise<void>): void {
  staffSignIn.set({ isOut: true });
  step().then(
    () => staffSignIn.set({}),
    (error: ApiError) => staffSignIn.set({ error }),
  );
}

export function beginStaffSignIn(isAnotherAccount: boolean): void {
  track(async () => {
    const { url, ticket } = await call<{ url: string; ticket: string }>('POST', '/panel/sign-in/begin', {
      another_account: isAnotherAccount,
    });
    const pending: Pending = { ticket, pathname: location.pathname, search: location.search };
    tabStorage.setItem(PENDING, JSON.stringify(pending));
    location.assign(url);
  });
}

/** If the issuer has just sent the browser back, trades its code for a session. Call this before the first render. */
export function finishStaffSignIn(): void {
  if (location.pathname !== RETURN_PAGE) return;
  const query = location.search || '?';
  const {
    ticket,
    pathname = '/panel',
    search = '',
  } = JSON.parse(tabStorage.getItem(PENDING) ?? '{}') as Pending;
  tabStorage.removeItem(PENDING);
  const { realm, page } = parseAddress(pathname);
  settleAt(realm, page + search);
  // Going Back after a sign-in makes the issuer send a second code, which nobody is waiting for.
  if (!ticket && credential.get().token) return;

  credential.set({});
  track(async () => {
    const { token } = await call<{ token: string }>('POST', '/panel/sign-in/finish', { ticket, query });
    signInAsStaff(token);
  });
}
