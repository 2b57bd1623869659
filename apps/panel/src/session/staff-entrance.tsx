import { type ReactNode, useSyncExternalStore } from 'react';
import type { ApiError } from '../api/client';
import { say } from '../language/language';
import { Explanation } from '../parts/api-text';
import { Failure, Loading, Notice } from '../parts/states';
import { beginStaffSignIn, staffSignIn } from './staff-sign-in';

/** The part of the sign-in page that leads the provider's staff to their issuer, and says why they were turned away. */
export function StaffEntrance(): ReactNode {
  const { isOut, error } = useSyncExternalStore(staffSignIn.subscribe, staffSignIn.get);
  if (isOut) return <Loading />;
  const isTurnedAway = ['no_role', 'sign_in_denied'].includes(error?.problem.code ?? '');
  return (
    <>
      {error && <SignInFailure error={error} />}
      <button onClick={() => beginStaffSignIn(false)}>
        {say('Sign in as staff', 'Entrar como personal')}
      </button>
      {isTurnedAway && (
        <button onClick={() => beginStaffSignIn(true)}>
          {say('Use another account', 'Usar otra cuenta')}
        </button>
      )}
    </>
  );
}

function SignInFailure({ error }: { error: ApiError }): ReactNode {
  if (!error.problem.code) return <Failure error={error} />;
  const headline = say('You are not signed in.', 'No se inició la sesión.');
  return (
    <Notice tone="bad">
      <strong>{headline}</strong>
      <Explanation error={error} headline={headline} />
    </Notice>
  );
}
