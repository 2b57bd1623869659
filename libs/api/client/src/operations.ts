import type { components, paths } from './generated/api';
import type { Sendable } from './json-text';

export type Schemas = components['schemas'];

type Method = 'get' | 'put' | 'post' | 'patch' | 'delete';

/** A method and a path of openapi.json, such as `GET /v1/endpoints/{id}`. */
export type OperationName = {
  [Path in keyof paths]: {
    [Verb in Method]: paths[Path][Verb] extends undefined ? never : `${Uppercase<Verb>} ${Path}`;
  }[Method];
}[keyof paths];

type Operation<Name> = Name extends `${infer Verb} ${infer Path extends keyof paths}`
  ? paths[Path][Lowercase<Verb> & Method]
  : never;

/** Reads a field that may be optional, and gives `never` if the type has none. */
type Field<Of, Name extends PropertyKey> = Name extends keyof Of ? NonNullable<Of[Name]> : never;
type JsonOf<Message> = Field<Field<Message, 'content'>, 'application/json'>;

/** Gives the option `Name` the value `Value`. It is required only if `Source` requires its field `From`. */
type OptionFrom<Source, From extends PropertyKey, Name extends string, Value> = [Value] extends [never]
  ? { readonly [Key in Name]?: never }
  : Source extends Record<From, unknown>
    ? { readonly [Key in Name]: Value }
    : { readonly [Key in Name]?: Value };

type ParametersOf<Name> = Field<Operation<Name>, 'parameters'>;
type BodyOf<Name> = Sendable<JsonOf<Field<Operation<Name>, 'requestBody'>>>;

export interface RequestOptions {
  /** Ends the request, or the wait for its next try. The call then rejects with the signal's reason. */
  readonly signal?: AbortSignal;
  /** How long one try may take, in place of the client's own limit. */
  readonly timeoutMs?: number;
  /** For an operation that takes one. By default the client makes a key, and uses it for every try of this call. */
  readonly idempotencyKey?: string;
  /** For a change to an endpoint: the `version` that it must still have. */
  readonly ifVersion?: number;
}

export type OptionsOf<Name extends OperationName> = RequestOptions &
  OptionFrom<ParametersOf<Name>, 'path', 'path', Field<ParametersOf<Name>, 'path'>> &
  OptionFrom<ParametersOf<Name>, 'query', 'query', Field<ParametersOf<Name>, 'query'>> &
  OptionFrom<Operation<Name>, 'requestBody', 'body', BodyOf<Name>>;

/** The options may be left out if the operation requires none of them. */
export type ArgumentsOf<Name extends OperationName> =
  RequestOptions extends OptionsOf<Name> ? [options?: OptionsOf<Name>] : [options: OptionsOf<Name>];

type Responses<Name> = Field<Operation<Name>, 'responses'>;
type Success<Name> = Field<
  Field<Responses<Name>[keyof Responses<Name> & (200 | 201 | 202 | 204)], 'content'>,
  'application/json' | 'text/plain'
>;

/** The body of a successful answer, or `undefined` for an operation whose answer has none. */
export type ResultOf<Name extends OperationName> = [Success<Name>] extends [never]
  ? undefined
  : Success<Name>;

/** The lists that are read by passing `next_cursor` back as `cursor`. */
export type PagedOperationName = {
  [Name in OperationName]: ResultOf<Name> extends { data: unknown[]; next_cursor: string | null }
    ? Name
    : never;
}[OperationName];

export type ItemOf<Name extends PagedOperationName> =
  ResultOf<Name> extends { data: (infer Item)[] } ? Item : never;

/** The options of any operation, as the code that builds a request sees them. */
export interface UntypedOptions extends RequestOptions {
  readonly path?: Readonly<Record<string, string | number>>;
  readonly query?: Readonly<Record<string, string | number | boolean | null | undefined>>;
  readonly body?: unknown;
}
