// A provider's OpenID Connect issuer and introspection endpoint: `oidc-provider`, which is certified, with a login page of
// ours. It is an ES module, which Jest cannot load, so it runs as a process of its own.
/* global fetch, URL */
import { generateKeyPairSync } from 'node:crypto';
import Provider from 'oidc-provider';

const { port, avisoUrl, secret, people } = JSON.parse(process.argv[2]);
const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
const machine = { client_secret: secret, response_types: [], redirect_uris: [] };
const page = (body) => `<!doctype html><link rel="icon" href="data:,"><title>Issuer</title>${body}`;

const provider = new Provider(`http://127.0.0.1:${port}`, {
  jwks: { keys: [privateKey.export({ format: 'jwk' })] },
  cookies: { keys: [secret] },
  clientDefaults: { id_token_signed_response_alg: 'ES256' },
  clients: [
    {
      client_id: 'aviso',
      client_secret: secret,
      redirect_uris: [`${avisoUrl}/panel/signed-in`],
      backchannel_logout_uri: `${avisoUrl}/panel/back-channel-logout`,
      backchannel_logout_session_required: true,
    },
    { client_id: 'erp', grant_types: ['client_credentials'], ...machine },
  ],
  pkce: { required: () => true },
  scopes: ['openid', 'webhooks:read', 'webhooks:write'],
  claims: { email: ['email'], profile: ['realm_access'] },
  findAccount: (_, sub) => ({
    accountId: sub,
    claims: () => ({ sub, email: `${sub}@provider.test`, realm_access: { roles: people[sub] } }),
  }),
  extraTokenClaims: (context) => ({ tenant_id: context.get('tenant'), environment: 'live' }),
  renderError: (context, out) => (context.body = out),
  // The issuer calls no private address unless it is configured to. Here it may call this test's Aviso, and nothing else.
  fetch: (url, { method, headers, body, signal }) =>
    new URL(url).origin === avisoUrl
      ? fetch(url, { method, headers, body, signal })
      : Promise.reject(new Error(`${url} is not Aviso.`)),
  features: {
    devInteractions: { enabled: false },
    backchannelLogout: { enabled: true },
    clientCredentials: { enabled: true },
    introspection: { enabled: true, allowedPolicy: (_, client) => client.clientId === 'aviso' },
    revocation: { enabled: true },
    rpInitiatedLogout: { logoutSource: (context, form) => (context.body = page(form)) },
  },
});

provider.use(async (context, next) => {
  if (!context.path.startsWith('/interaction/')) return next();
  const { user } = context.query;
  if (user === undefined) return (context.body = page('<form><input name="user" aria-label="User"></form>'));
  const result = user in people ? await admit(user, context) : { error: 'access_denied' };
  context.redirect(await provider.interactionResult(context.req, context.res, result));
});

async function admit(accountId, { req, res }) {
  const { params } = await provider.interactionDetails(req, res);
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  return { login: { accountId }, consent: { grantId: await grant.save() } };
}

provider.listen(port, '127.0.0.1', () => process.send('listening'));
process.on('disconnect', () => process.exit());
