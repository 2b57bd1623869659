import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { startDnsServer } from '@aviso/testbed';
import { count, logProgress, type Measured } from '../reporting/figures';
import { Rig } from '../rig';

const TENANTS = 10_000;
const TARGET_SECONDS = 120;

/** Runs the command itself, on tenants that each have a key and an endpoint at a host name of their own. */
export async function importTenants(tenants = TENANTS): Promise<Measured> {
  const dns = await startDnsServer();
  for (let at = 0; at < tenants; at++) dns.zone.set(hostOf(at), { a: ['127.0.0.1'] });
  const measured = Rig.run({ env: { AVISO_DNS_SERVERS: dns.address } }, async (rig) => {
    const files = await writeFiles(rig.folder, tenants);
    const secondsOf = async (name: string, ...flags: string[]): Promise<number> => {
      logProgress(name);
      const env = { AVISO_URL: rig.process('subscriptions').url, AVISO_KEY: rig.settings.adminKey };
      const startedAtMs = performance.now();
      await promisify(execFile)(process.execPath, ['bin/aviso.js', 'import', ...flags, ...files], {
        env,
        maxBuffer: Infinity,
      });
      return (performance.now() - startedAtMs) / 1000;
    };
    const dry = await secondsOf('a dry run', '--dry-run');
    const first = await secondsOf('importing');
    const again = await secondsOf('importing again');

    const [stored] = await rig.database.orm.query<Record<string, number>[]>(
      `SELECT (SELECT count(*) FROM subscriptions.tenants)::integer AS tenants,
              (SELECT count(*) FROM subscriptions.keys)::integer AS keys,
              (SELECT count(*) FROM subscriptions.endpoints)::integer AS endpoints,
              (SELECT count(*) FROM audit.entries)::integer AS entries`,
    );
    const { entries = 0, ...resources } = stored ?? {};
    return {
      figures: [
        `${count(tenants)} tenants, each with a key and an endpoint, from three CSV files`,
        `${first.toFixed(1)} s to check and import them, with ${count(entries)} entries in the audit log`,
        `${dry.toFixed(1)} s for a dry run, and ${again.toFixed(1)} s to import them again`,
      ],
      target: `all stored once, in under ${TARGET_SECONDS} s`,
      isMet:
        first < TARGET_SECONDS &&
        entries === 3 * tenants &&
        Object.values(resources).every((made) => made === tenants),
    };
  });
  return measured.finally(() => dns.close());
}

function hostOf(at: number): string {
  return `erp.customer-${at}.test`;
}

function writeFiles(folder: string, tenants: number): Promise<string[]> {
  const tables: Record<string, [header: string, rowOf: (at: number) => string]> = {
    tenants: ['tenant_id;name;contacts;locale', (at) => `t${at};Compañía ${at};pagos@customer-${at}.test;es`],
    keys: [
      'tenant_id;environment;id;key;created_at',
      (at) => `t${at};live;k${at};${randomBytes(24).toString('hex')};2024-03-31T10:15:00Z`,
    ],
    endpoints: [
      'tenant_id;environment;id;url;secret;events;status;created_at',
      (at) =>
        `t${at};live;wh_${at};https://${hostOf(at)}/hooks;whsec_${randomBytes(24).toString('base64')};invoice.*;enabled;2024-03-31T10:15:00Z`,
    ],
  };
  return Promise.all(
    Object.entries(tables).map(async ([name, [header, rowOf]]) => {
      const file = join(folder, `${name}.csv`);
      await writeFile(file, [header, ...Array.from({ length: tenants }, (_, at) => rowOf(at))].join('\r\n'));
      return file;
    }),
  );
}
