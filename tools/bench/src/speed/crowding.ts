import assert from 'node:assert/strict';
import { count, type Measured, logProgress, median, whole } from '../reporting/figures';
import { type Setting, Stage } from './stage';
import { BATCHES, SINGLE } from './throughput';
import { WORKLOAD_TENANTS } from './workload';

const ENDPOINTS = 100_000;
const DELIVERIES = 5_000_000;
const LEAST_SHARE = 0.85;

/** Copies one endpoint's row until a thousand tenants, the busy ones among them, have a hundred each. */
const ADD_ENDPOINTS = `
  WITH added AS (
    INSERT INTO subscriptions.endpoints
    SELECT copy.* FROM generate_series(0, ${ENDPOINTS - 1}) n, (SELECT model FROM subscriptions.endpoints model LIMIT 1) first,
      json_populate_record(model, json_build_object(
        'id', 'ep_' || md5(n::text), 'tenant_id', 'tenant_' || n / 100, 'events', ARRAY['other.' || n % 100, 'more.*'])) copy
    WHERE n / 100 >= ${WORKLOAD_TENANTS.length} OR n % 100 >= 5
    RETURNING tenant_id
  )
  INSERT INTO subscriptions.revisions
  SELECT tenant_id, 'live', nextval('subscriptions.revision') FROM added GROUP BY tenant_id
  ON CONFLICT (tenant_id, environment) DO UPDATE SET revision = excluded.revision`;

const COUNT_STORED = `
  SELECT (SELECT count(*)::integer FROM subscriptions.endpoints) AS endpoints,
         (SELECT count(*)::integer FROM ledger.deliveries) AS deliveries`;

/**
 * Compares an empty installation with a crowded one. Their rounds alternate, so that a change in the machine's own load
 * affects both.
 */
export function crowding(setting: Setting): Promise<Measured> {
  return Stage.run(setting, async (crowded) => {
    logProgress(`storing ${count(ENDPOINTS)} endpoints and ${count(DELIVERIES)} deliveries`);
    const pasts = WORKLOAD_TENANTS.map((tenantId, index) => ({
      tenantId,
      endpointIds: crowded.endpointIds.slice(index, index + 1),
      count: DELIVERIES / WORKLOAD_TENANTS.length,
    }));
    await crowded.rig.withClient((client) => client.query(ADD_ENDPOINTS));
    await crowded.rig.fillLedger(...pasts);
    const { rows } = await crowded.rig.withClient((client) => client.query(COUNT_STORED));
    assert.deepEqual(rows, [{ endpoints: ENDPOINTS, deliveries: DELIVERIES }]);

    return Stage.run(setting, async (empty) => {
      const results = [];
      for (const [name, load] of Object.entries({
        'one event a request': SINGLE,
        'batches of 100': BATCHES,
      })) {
        const pairs: [number, number][] = [];
        while (pairs.length <= setting.rounds)
          pairs.push([(await empty.round(load)).perSecond, (await crowded.round(load)).perSecond]);
        const warm = pairs.slice(1);
        results.push({
          name,
          rate: median(warm.map(([, rate]) => rate)),
          share: median(warm.map(([emptyRate, rate]) => rate / emptyRate)),
        });
      }
      return {
        figures: results.map(
          ({ name, rate, share }) =>
            `${name}: ${whole(rate)} a second, ${share.toFixed(2)} of an empty installation's rate`,
        ),
        target: `${LEAST_SHARE} or more, with ${count(ENDPOINTS)} endpoints and ${count(DELIVERIES)} deliveries stored`,
        isMet: results.every(({ share }) => share >= LEAST_SHARE),
      };
    });
  });
}
