import { hash } from 'node:crypto';
import { createSecureContext } from 'node:tls';
import { buildConnector, Pool } from 'undici';

export const tenantsOf = (count: number): string[] =>
  Array.from({ length: count }, (_, index) => `tenant_${index}`);
export const WORKLOAD_TENANTS = tenantsOf(20);
export const CONNECTIONS = 64;
/** The two event types, keyed by how many of a tenant's endpoints take each. */
export const TYPES = { 1: 'document.processed', 5: 'document.rejected' };

/** The secret of the endpoints at a path of the receiver. */
export function secretOf(path: string): string {
  return `whsec_${hash('sha256', path, 'base64')}`;
}

/** About 500 bytes, shaped like a sealed invoice. */
export function dataOf(serial: number, more = ''): string {
  const number = String(serial).padStart(15, '0');
  return (
    `{${more}"id":"doc_${number}","object":"document","type":"01","status":"processed","environment":"01","emitter_id":"emi_1",` +
    `"external_id":"pedido-${serial}","generation_code":"7C1D5E0A-3B52-4F86-9A47-${number.slice(3)}",` +
    `"control_number":"DTE-01-M001P001-${number}","reception_stamp":"2026A41F07C95D3E48B2A6C01E7F93D5B8C2K7QM",` +
    `"processed_at":"2026-10-12T16:15:04Z","total":"168.00",` +
    `"receiver":{"name":"Comercial La Ceiba","nit":"06140101901012"},` +
    `"mh_response":{"code":"001","message":"RECIBIDO","observations":[]}}`
  );
}

export function eventOf(
  serial: number,
  type: string,
  data = dataOf(serial),
  more = '',
  tenants: readonly string[] = WORKLOAD_TENANTS,
): string {
  return `{"tenant_id":"${tenants[serial % tenants.length]}","environment":"live","type":"${type}",${more}"data":${data}}`;
}

/** Does `step` `count` times, `width` at once. */
export async function inParallel(
  count: number,
  width: number,
  step: (index: number) => Promise<unknown>,
): Promise<void> {
  let next = 0;
  const work = async (): Promise<void> => {
    while (next < count) await step(next++);
  };
  await Promise.all(Array.from({ length: width }, work));
}

/**
 * Gives what opens TLS connections for `Poster`s. It keeps one secure context, as any careful client would. It resumes no
 * session unless it is told to.
 */
export function secureConnector(ca: string, { resumes = false } = {}): buildConnector.connector {
  return buildConnector({ secureContext: createSecureContext({ ca }), maxCachedSessions: resumes ? 1 : 0 });
}

/** Posts over connections that are kept for as long as the server allows. The publisher and the ceiling both use it. */
export class Poster {
  private readonly pool: Pool;

  constructor(origin: string, connect?: buildConnector.connector) {
    this.pool = new Pool(origin, { connections: CONNECTIONS, connect });
  }

  async post(path: string, headers: Record<string, string>, body: string | Buffer): Promise<void> {
    const response = await this.pool.request({ method: 'POST', path, headers, body });
    if (response.statusCode >= 300)
      throw new Error(`${path} answered ${response.statusCode}: ${await response.body.text()}`);
    await response.body.dump();
  }

  close(): Promise<void> {
    return this.pool.close();
  }
}
