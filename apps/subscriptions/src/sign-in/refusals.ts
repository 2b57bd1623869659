import { Refusal } from '@aviso/contracts';

// None of these is a 401, which would say that a credential of Aviso's had been refused.

export function issuerUnavailable(): Refusal {
  const detail = "Your organization's sign-in service cannot be reached. Try again shortly.";
  return new Refusal('unavailable', 'issuer_unavailable', detail);
}

export function staleSignIn(): Refusal {
  const detail = 'This sign-in took too long, was already used, or was begun in another tab. Sign in again.';
  return new Refusal('forbidden', 'sign_in_stale', detail);
}

export function deniedSignIn(): Refusal {
  const detail = "The sign-in was cancelled, or your organization's sign-in service did not allow it.";
  return new Refusal('forbidden', 'sign_in_denied', detail);
}

export function failedSignIn(): Refusal {
  const detail = 'The sign-in failed. Tell whoever runs this service: its log has the cause.';
  return new Refusal('forbidden', 'sign_in_failed', detail);
}

export function noRole(name: string): Refusal {
  const detail = `You signed in as ${name}, who has no role here. Ask an administrator for one, or use another account.`;
  return new Refusal('forbidden', 'no_role', detail);
}
