import { ApiError, call, type Endpoint, path, type Schemas } from '../api/client';
import type { Send } from '../api/keyed-send';
import { ifUnchanged } from './saving';

type Secret = Schemas['SecretView'];

/** The version of each endpoint at the first try of a roll that is not known to have happened. */
const firstTries = new Map<string, number>();

/**
 * The version keeps a roll from ending an overlap that began too lately for the user to have been warned of it. A repeat
 * after a lost answer gives that answer's secret, which is withheld if somebody has replaced it since.
 */
export async function rollSecret(send: Send, endpoint: Endpoint, body: object): Promise<Secret> {
  const url = path`/v1/endpoints/${endpoint.id}`;
  const firstTry = firstTries.get(url);
  firstTries.set(url, firstTry ?? endpoint.version);
  const answer = await send<Secret>('POST', `${url}/roll-secret`, body, ifUnchanged(endpoint));
  firstTries.delete(url);
  if (firstTry === undefined) return answer;

  // A secret that may be shown only once is not given up because this check could not be made.
  const history = await call<Schemas['ChangePage']>('GET', `${url}/changes?order=newest&limit=250`).catch(
    () => undefined,
  );
  const rollsAfter = (seen: number): number =>
    history?.data.filter(({ type, version }) => type === 'secret_rolled' && version > seen).length ?? 0;
  if (rollsAfter(firstTry) > 1 && rollsAfter(endpoint.version) !== 1) throw new ApiError(412);
  return answer;
}
