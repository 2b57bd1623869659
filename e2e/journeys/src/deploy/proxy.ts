import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { eventually, freePort, issueCertificate, type Service } from '@aviso/harness';

/** A site that ends TLS on `tlsPort` and passes everything on, as the proxy in front of an installation does. */
function tlsSite(folder: string, tlsPort: number, port: number): string {
  const { cert, key } = issueCertificate('127.0.0.1', { extensions: ['subjectAltName=IP:127.0.0.1'] });
  writeFileSync(join(folder, 'site.pem'), cert + key);
  return `https://127.0.0.1:${tlsPort} {
    bind 127.0.0.1
    tls site.pem site.pem
    reverse_proxy 127.0.0.1:${port}
  }`;
}

/** Caddy with the Compose file's configuration, its addresses moved to loopback. */
export async function startProxy(
  portsOf: (service: Service) => { httpPort: number; grpcPort: number },
  tlsPort?: number,
) {
  const folder = mkdtempSync(join(tmpdir(), 'aviso-test-'));
  const port = await freePort();
  const text = readFileSync('Caddyfile', 'utf8')
    .replace(/(\w+):8080/g, (_, service) => `127.0.0.1:${portsOf(service).httpPort}`)
    .replace(/(\w+):50051/g, (_, service) => `127.0.0.1:${portsOf(service).grpcPort}`)
    .replace(/^:8080 \{/m, `:${port} {\n\tbind 127.0.0.1`)
    // Services that share a process share an upstream, so each matcher is named after its first path instead.
    .replaceAll('@{args[0]}', '@{args[1]}')
    .replace('admin off', 'admin off\n\tauto_https off');
  writeFileSync(join(folder, 'Caddyfile'), text + (tlsPort ? tlsSite(folder, tlsPort, port) : ''));

  const caddy = spawn('caddy', ['run'], {
    cwd: folder,
    env: { PATH: process.env.PATH, HOME: folder },
    stdio: 'ignore',
  });
  const closed = once(caddy, 'close');
  const url = `http://127.0.0.1:${port}`;
  async function stop() {
    caddy.kill('SIGKILL');
    await closed;
    rmSync(folder, { recursive: true });
  }

  await eventually(() => fetch(`${url}/healthz`)).catch(async (error) => {
    await stop();
    throw error;
  });
  return { url, port, stop };
}
