import { bodyOf, type useInstallation } from '@aviso/harness';

/** The routes and methods that are neither a GET nor a `Get` or `List`, and yet have no entry. */
const UNRECORDED = [
  'POST /v1/events',
  'POST /v1/events/batch',
  'EventService/Publish',
  'EventService/PublishStream',
  'POST /v1/endpoints/preview',
];

/** Reads that have an entry although their answer does not show the scene's payload. */
const ALSO_RECORDED = /^GET .*(rejected-records|exports|\/secret$)/;

const FULL_DISK = 'The disk is full';

/** Fails every entry of one actor, as a full disk would. */
const FAIL_ENTRIES = `
  CREATE FUNCTION public.fail_entry() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
  CREATE TRIGGER fail_entry BEFORE INSERT ON audit.entries FOR EACH ROW WHEN (NEW.actor_name = '${FULL_DISK}')
    EXECUTE FUNCTION public.fail_entry()`;

const CHANGEABLE = [
  ...['events', 'keys', 'tenants', 'event_types'].map((table) => `SELECT * FROM subscriptions.${table}`),
  'SELECT id FROM ledger.recoveries',
  'SELECT * FROM ledger.redrives',
  'SELECT * FROM ledger.feeds WHERE tenant_id = $1',
  'SELECT deliveries.* FROM ledger.deliveries JOIN ledger.feeds ON feeds.id = feed_id WHERE tenant_id = $1',
];
const hashOf = (rows) => `(SELECT sum(hashtext(whole::text)) FROM (${rows}) whole)`;
const HASH_STATE = `SELECT ARRAY[${CHANGEABLE.map(hashOf).join()}] AS hashes`;

interface Door {
  /** As in the table of rights. */
  readonly name: string;
  readonly tenantId: string;
  readonly call: (key: string) => Promise<{ isLetIn: boolean; text: string }>;
}

/**
 * Gives a check to put every route and method through. It takes whatever is no read for a change, so a new route that
 * writes no entry fails it. `payload` matches the scene's payload in an answer, and `secret` what no entry may hold.
 */
export function useAuditCheck(aviso: ReturnType<typeof useInstallation>, payload: RegExp, secret: RegExp) {
  let recorded, unrecordable;
  beforeAll(async () => {
    const keyNamed = async (name) => bodyOf(await aviso.admin.post('/v1/keys', { role: 'admin', name }), 201);
    [recorded, unrecordable] = [await keyNamed('Front desk'), await keyNamed(FULL_DISK)];
    await aviso.database.query(FAIL_ENTRIES);
  });
  const newest = async () => bodyOf(await aviso.admin.get(`/v1/audit?actor=${recorded.id}&limit=1`)).data[0];

  return async function expectAudited({ name, tenantId, call }: Door) {
    const isChange = !/^GET |\/(Get|List)/.test(name) && !UNRECORDED.includes(name);
    if (isChange) {
      const state = await aviso.database.query(HASH_STATE, [tenantId]);
      expect(await call(unrecordable.key)).toEqual({
        isLetIn: false,
        text: expect.stringMatching(/unavailable/i),
      });
      expect(await aviso.database.query(HASH_STATE, [tenantId])).toEqual(state);
    }

    const before = await newest();
    const { isLetIn, text } = await call(recorded.key);
    const entry = await newest();
    expect(isLetIn).toBe(true);
    if (!isChange && !payload.test(text) && !ALSO_RECORDED.test(name)) return expect(entry).toEqual(before);

    expect(entry).not.toEqual(before);
    expect(entry).toMatchObject({ actor: 'Front desk', actor_kind: 'staff', actor_role: 'admin' });
    expect(JSON.stringify(entry)).not.toMatch(secret);
    if (!isChange)
      expect(await call(unrecordable.key)).toEqual({
        isLetIn: false,
        text: expect.not.stringMatching(secret),
      });
  };
}
