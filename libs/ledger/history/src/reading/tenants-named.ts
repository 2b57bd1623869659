import { foldText, nameMatcher } from '@aviso/contracts';
import { TENANT_NAMES } from '@aviso/directory';
import { type Session, unprepared } from '@aviso/postgres';

/** Each of these folds to one plain letter. A name with anything else beyond ASCII, such as ß, is never ruled out in SQL. */
const ACCENTED = 'À-ÅÇ-ÏÑ-ÖÙ-Üà-åç-ïñ-öù-ü';
/** A longer word rules out no more names, and makes a slower pattern. */
const LONGEST_CLUE = 12;

/** Reading a feed can make its row, so only a feed that has had an event shows that its tenant exists. */
const FIND_CANDIDATES = unprepared<{ id: string; name: string | null }>(
  `SELECT id, max(name) AS name FROM (
     SELECT id, name FROM ${TENANT_NAMES} WHERE lower(id) LIKE $1 OR name COLLATE "C" ~* $2
     UNION ALL SELECT tenant_id, NULL FROM ledger.feeds WHERE position > 0 AND lower(tenant_id) LIKE $1
   ) candidate
   GROUP BY id ORDER BY lower(id) <> $3, length(coalesce(max(name), id)), id`,
);

const READ_NAMES = unprepared<{ id: string; name: string }>(
  `SELECT id, name FROM ${TENANT_NAMES} WHERE id = ANY ($1) AND name IS NOT NULL`,
);

/**
 * The ids of up to `limit` tenants whose id and name hold every word of `text`. One whose id is the text comes first, and
 * then the shortest names, which have the least besides it.
 *
 * PostgreSQL cannot fold text as `nameMatcher` does, and folding every name here would stop the process for a while. So
 * it only rules out the tenants that cannot hold the text's longest run of letters and digits.
 */
export async function findTenantsNamed(session: Session, text: string, limit: number): Promise<string[]> {
  const folded = foldText(text).trim();
  // A text with no word in it would match every tenant.
  if (!/[\p{L}\p{N}]/u.test(folded)) return [];
  const [longest = ''] = folded.match(/[a-z\d]+/g)?.sort((one, other) => other.length - one.length) ?? [];
  const clue = [...longest.slice(0, LONGEST_CLUE)];
  const inName = clue.map((character) => (/\d/.test(character) ? character : `[${character}${ACCENTED}]`));
  const candidates = await session.run(FIND_CANDIDATES, [
    `%${clue.join('%')}%`,
    `${inName.join('[^a-z0-9 ]*')}|[^ -~${ACCENTED}]`,
    folded,
  ]);

  const matches = nameMatcher(text);
  const found: string[] = [];
  for (const { id, name } of candidates) {
    if (found.length === limit) break;
    if (matches(`${id} ${name ?? ''}`)) found.push(id);
  }
  return found;
}

/** The names of those of the tenants that have one, by id. */
export async function readTenantNames(
  session: Session,
  ids: readonly string[],
): Promise<Map<string, string>> {
  return new Map((await session.run(READ_NAMES, [ids])).map(({ id, name }) => [id, name]));
}
