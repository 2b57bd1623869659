import {
  QueryClient,
  useInfiniteQuery,
  type UseInfiniteQueryResult,
  useQuery,
  type UseQueryResult,
} from '@tanstack/react-query';
import { credential } from './credential';
import {
  type ApiError,
  call,
  callForText,
  type DestinationType,
  type Endpoint,
  type EventType,
  type Params,
  type Profile,
  type Schemas,
  TIMED_OUT,
  withParams,
} from './client';

const REFRESH_MS = 10_000;
const SELDOM_MS = 60_000;
const PAGE_SIZE = 250;

declare module '@tanstack/react-query' {
  interface Register {
    defaultError: ApiError;
  }
}

export const queryClient: QueryClient = new QueryClient({
  defaultOptions: {
    queries: {
      networkMode: 'always',
      retry: (failures, { status }) =>
        failures < 2 && (status === 0 || status >= 429) && status !== TIMED_OUT,
      // A page that is opened again shows what it had while it reads, so that must be recent.
      gcTime: REFRESH_MS,
    },
    mutations: { networkMode: 'always' },
  },
});

// The cache is cleared with each change of credential, or one realm's data could show under another's name.
credential.subscribe(() => queryClient.clear());

/** Reads everything on the screen again. A read that is under way may predate the change, so it starts again too. */
export async function refresh(): Promise<void> {
  queryClient.removeQueries({ predicate: (query) => query.getObserversCount() === 0 });
  await queryClient.cancelQueries();
  await queryClient.invalidateQueries();
}

/** What any of the hooks below gives. */
export interface Read<Data> {
  readonly data: Data | undefined;
  readonly error: ApiError | null;
}

/** The data if its latest read succeeded. A claim of health, success or emptiness may rest on nothing else. */
export function known<Data>({ data, error }: Read<Data>): Data | undefined {
  return error ? undefined : data;
}

/** Whether the API has said that the thing no longer exists, or may no longer be seen. */
export function isGone(error: ApiError | null): boolean {
  return error !== null && [403, 404, 410].includes(error.status);
}

function unlessGone<Result extends Read<unknown>>(result: Result): Result {
  return isGone(result.error) ? { ...result, data: undefined } : result;
}

interface Page<Item> {
  readonly data: Item[];
  readonly next_cursor: string | null;
}

/** Reads `url`, unless it is false. `everyMs` says how soon to read again, given what came, and false means seldom. */
export function useRead<Answer>(
  url: string | false,
  everyMs: (answer: Answer) => number | false = () => REFRESH_MS,
): UseQueryResult<Answer> {
  return unlessGone(
    useQuery({
      queryKey: [url],
      queryFn: () => call<Answer>('GET', url as string),
      enabled: url !== false,
      refetchInterval: ({ state: { data, error } }) => {
        if (isGone(error)) return SELDOM_MS;
        return data === undefined || error ? REFRESH_MS : everyMs(data) || SELDOM_MS;
      },
    }),
  );
}

/** Reads an answer as text, for payloads, which parsing would alter. */
export function useReadText(url: string | false): UseQueryResult<string> {
  return unlessGone(
    useQuery({
      queryKey: [url, 'text'],
      queryFn: () => callForText('GET', url as string),
      enabled: url !== false,
      refetchInterval: REFRESH_MS,
    }),
  );
}

/** A longer list is read less often, so that it costs the API about as much as a short one. */
function pacedFor(pages: number, everyMs: number): number {
  return Math.min(Math.max(pages, 1) * everyMs, SELDOM_MS);
}

/** A list that grows by a page at a time. Every page that has been shown stays fresh. */
export function useList<Item>(
  base: string,
  params: Params = {},
  refreshMs: number | false = REFRESH_MS,
): UseInfiniteQueryResult<Item[]> {
  return unlessGone(
    useInfiniteQuery({
      queryKey: [base, params],
      queryFn: ({ pageParam }) => call<Page<Item>>('GET', withParams(base, { ...params, cursor: pageParam })),
      initialPageParam: '',
      getNextPageParam: (page) => page.next_cursor,
      select: ({ pages }) => pages.flatMap((page) => page.data),
      refetchInterval: ({ state }) => pacedFor(state.data?.pages.length ?? 1, refreshMs || SELDOM_MS),
    }),
  );
}

/** Every item of a list, however many pages it has, unless `base` is false. */
export function useWhole<Item>(base: string | false, params: Params = {}): UseQueryResult<Item[]> {
  async function readFrom(cursor: string): Promise<Item[]> {
    const { data, next_cursor } = await call<Page<Item>>(
      'GET',
      withParams(base as string, { ...params, limit: PAGE_SIZE, cursor }),
    );
    return next_cursor ? [...data, ...(await readFrom(next_cursor))] : data;
  }
  return unlessGone(
    useQuery({
      queryKey: [base, params, 'whole'],
      queryFn: () => readFrom(''),
      enabled: base !== false,
      refetchInterval: ({ state }) => pacedFor(Math.ceil((state.data?.length ?? 0) / PAGE_SIZE), REFRESH_MS),
    }),
  );
}

export function useEndpoints(): UseQueryResult<Endpoint[]> {
  return useWhole('/v1/endpoints');
}

export function useEventTypes(tenantId: string | undefined): UseQueryResult<EventType[]> {
  return useWhole('/v1/event-types', {
    catalogue: tenantId === 'aviso:operations' ? 'operations' : undefined,
  });
}

/** The profiles on offer, and `including`: that of an existing endpoint, which may no longer be among them. */
export function useProfiles(including?: string): Profile[] {
  return (
    useRead<Schemas['ProfileList']>(withParams('/v1/profiles', { including }), () => false).data?.data ?? []
  );
}

/** The profile that a new endpoint gets. A tenant cannot read its own settings, but a preview names the profile it used. */
export function useDefaultProfile(isNeeded: boolean): string | undefined {
  return useQuery({
    queryKey: ['default profile'],
    queryFn: () => call<Schemas['BodyPreview']>('POST', '/v1/endpoints/preview', {}),
    enabled: isNeeded,
  }).data?.profile;
}

export function useDestinationTypes(): DestinationType[] {
  return useRead<Schemas['DestinationTypeList']>('/v1/destination-types', () => false).data?.data ?? [];
}
