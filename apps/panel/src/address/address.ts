export interface Realm {
  readonly tenantId: string;
  readonly environment: 'test' | 'live';
}

/** The `@` tells a tenant from a page, and keeps a browser from resolving the ids `.` and `..`. Mail may escape it. */
const ADDRESS = /^\/panel(?:\/(?:@|%40)((?:[\w.:-]|%3[Aa]){1,64})\/(test|live)(?=\/|$))?(.*)$/;

/** The path of a page in a realm, or of one of the admin's pages, which have none. */
export function addressOf(realm: Realm | undefined, page = ''): string {
  const base = realm ? `/panel/@${realm.tenantId}/${realm.environment}` : '/panel';
  return page === '/' ? base : base + page;
}

export function parseAddress(pathname: string): { realm: Realm | undefined; page: string } {
  const [, tenant, environment, page = ''] = ADDRESS.exec(pathname) ?? [];
  const realm = tenant ? ({ tenantId: decodeURIComponent(tenant), environment } as Realm) : undefined;
  return { realm, page };
}

export function isSameRealm(one: Realm | undefined, other: Realm | undefined): boolean {
  return addressOf(one) === addressOf(other);
}
