import { isObject, parseJsonOrNothing } from '@aviso/contracts';
import type { IntrospectionSettings } from '@aviso/settings';
import type { Claims } from '../claims';

const TIMES = ['exp', 'iat', 'nbf'];

/**
 * Asks the provider about a key, as RFC 7662 says, and gives its answer, whose `active` is true or false.
 * @throws Error for anything else. Even a 401 is about Aviso's own credential there, and says nothing of the key.
 */
export async function askProvider(
  { url, authorization }: IntrospectionSettings,
  key: string,
  signal: AbortSignal,
): Promise<Claims> {
  const response = await fetch(url, {
    method: 'POST',
    headers: { accept: 'application/json', ...(authorization && { authorization }) },
    body: new URLSearchParams({ token: key, token_type_hint: 'access_token' }),
    // Following a redirect would hand the key to whatever it names.
    redirect: 'manual',
    signal,
  });
  const text = await response.text();
  if (response.status !== 200) throw new Error(`It answered ${response.status}.`);
  const answer = parseJsonOrNothing(text);
  if (!isObject(answer) || typeof answer.active !== 'boolean')
    throw new Error('Its answer is not a JSON object whose "active" is true or false.');
  // Passing over an expiry that cannot be read would let the key work for ever.
  const unreadable = TIMES.find((name) => answer.active && typeof (answer[name] ?? 0) !== 'number');
  if (unreadable) throw new Error(`Its answer's "${unreadable}" is not a number of seconds.`);
  return answer;
}
