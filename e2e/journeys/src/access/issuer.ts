import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { freePort } from '@aviso/harness';

/** It has characters that Basic authentication must encode. */
const SECRET = 'a secret+with/signs:%';

/** Each person's roles at the issuer. */
const PEOPLE = {
  ana: ['offline_access', 'Help desk'],
  beto: ['readers', 'platform'],
  carla: ['readers'],
  dario: ['admin'],
};

/** Runs `issuer-server.mjs`, and visits it as a browser or a customer's program would. */
export class TestIssuer {
  url: string;
  private port: number;
  private child: ChildProcess | undefined;

  /** Chooses its address, and gives the variables that make Aviso use it. */
  async variables(): Promise<Record<string, string>> {
    this.port = await freePort();
    this.url = `http://127.0.0.1:${this.port}`;
    return {
      AVISO_STAFF_OIDC_ISSUER: this.url,
      AVISO_STAFF_OIDC_CLIENT_ID: 'aviso',
      AVISO_STAFF_OIDC_CLIENT_SECRET: SECRET,
      AVISO_STAFF_OIDC_ROLE_CLAIM: 'realm_access.roles',
      AVISO_STAFF_OIDC_ROLES: 'readers=viewer, Help desk=support, platform=admin',
      AVISO_INTROSPECTION_URL: `${this.url}/token/introspection`,
      AVISO_INTROSPECTION_CLIENT_ID: 'aviso',
      AVISO_INTROSPECTION_CLIENT_SECRET: SECRET,
      AVISO_INTROSPECTION_CACHE: '1s',
    };
  }

  async start(avisoUrl: string): Promise<void> {
    const settings = JSON.stringify({ port: this.port, avisoUrl, secret: SECRET, people: PEOPLE });
    const child = (this.child = fork(`${__dirname}/issuer-server.mjs`, [settings], {
      execArgv: [],
      silent: true,
    }));
    let output = '';
    child.stdout.resume();
    child.stderr.on('data', (text) => (output += text));
    const [first] = await Promise.race([once(child, 'message'), once(child, 'close')]);
    if (first !== 'listening') throw new Error(`The issuer did not start: ${output}`);
  }

  async stop(): Promise<void> {
    if (this.child?.kill()) await once(this.child, 'close');
  }

  /** Signs in at an authorization URL, in a new browser. Gives the query with which that comes back to Aviso. */
  async signIn(url: string, user: string): Promise<{ query: string; signOut: () => Promise<unknown> }> {
    const cookies = new Map<string, string>();
    const visit = async (address: string, form?: Record<string, string>) => {
      const response = await fetch(new URL(address, this.url), {
        ...(form && { method: 'POST', body: new URLSearchParams(form) }),
        headers: { cookie: [...cookies.values()].join('; ') },
        redirect: 'manual',
      });
      for (const cookie of response.headers.getSetCookie())
        cookies.set(cookie.split('=')[0], cookie.split(';')[0]);
      return { next: response.headers.get('location'), text: await response.text() };
    };
    const login = await visit(url);
    const resumed = await visit(`${login.next}?user=${user}`);
    const back = await visit(resumed.next);
    const signOut = async () => {
      const [, xsrf] = /name="xsrf" value="(.+?)"/.exec((await visit('/session/end')).text);
      return visit('/session/end/confirm', { xsrf, logout: 'yes' });
    };
    return { query: new URL(back.next).search, signOut };
  }

  /** One of the provider's own keys for this tenant, which is opaque to Aviso. */
  async issueKey(tenant: string, scope: string): Promise<string> {
    const response = await this.callAsCustomer('/token', { grant_type: 'client_credentials', scope }, tenant);
    return ((await response.json()) as { access_token: string }).access_token;
  }

  async revokeKey(token: string): Promise<void> {
    await this.callAsCustomer('/token/revocation', { token });
  }

  private callAsCustomer(path: string, form: Record<string, string>, tenant = ''): Promise<Response> {
    const authorization = `Basic ${btoa(`erp:${encodeURIComponent(SECRET)}`)}`;
    const body = new URLSearchParams(form);
    return fetch(this.url + path, { method: 'POST', headers: { authorization, tenant }, body });
  }
}
