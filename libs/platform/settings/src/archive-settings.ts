import { fileURLToPath } from 'node:url';
import * as format from './formats';
import { type EnvironmentVariables, Variables } from './variables';

export interface FolderLocation {
  readonly kind: 'folder';
  /** Absolute. */
  readonly path: string;
}

export interface BucketLocation {
  readonly kind: 'bucket';
  readonly bucket: string;
  /** Goes before every key. It is empty, or ends with a slash. */
  readonly prefix: string;
  /** Undefined means Amazon's own. */
  readonly endpoint?: string | undefined;
  readonly region: string;
  /** Undefined leaves the AWS SDK to find them, as it does for a pod's or a machine's role. */
  readonly credentials?: { accessKeyId: string; secretAccessKey: string; sessionToken?: string } | undefined;
}

export type StoreLocation = FolderLocation | BucketLocation;

const BUCKET_URL = /^s3:\/\/([\w.-]+)(\/[^?#@]*)?$/i;

const storeUrl: format.Format<FolderLocation | Pick<BucketLocation, 'kind' | 'bucket' | 'prefix'>> = {
  expected:
    's3://bucket/prefix or file:///folder. The address of an S3 server goes in AWS_ENDPOINT_URL_S3, and its keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY',
  // Somebody may have put the keys into it.
  secret: true,
  parse(text) {
    const [, bucket, path = ''] = BUCKET_URL.exec(text) ?? [];
    const prefix = path.split('/').flatMap((part) => (part ? `${part}/` : []));
    if (bucket) return { kind: 'bucket', bucket, prefix: prefix.join('') };
    const folder = folderOf(text);
    return folder === undefined ? undefined : { kind: 'folder', path: folder };
  },
};

/** A bare name is refused, since it could as well be a bucket's, and the archive would end up in the working folder. */
function folderOf(text: string): string | undefined {
  if (/^(\.{1,2}|~)?\//.test(text)) return format.path.parse(text);
  if (!/^file:\/\/(localhost)?\/[^?#]*$/i.test(text)) return undefined;
  try {
    return format.path.parse(fileURLToPath(text));
  } catch {
    return undefined;
  }
}

export function archiveLocationOf(variables: Variables): StoreLocation | undefined {
  const location = variables.optional('AVISO_ARCHIVE_URL', storeUrl);
  if (location?.kind !== 'bucket') return location;
  const text = (name: string): string | undefined => variables.optional(name, format.anyText);
  return {
    ...location,
    endpoint:
      variables.optional('AWS_ENDPOINT_URL_S3', format.httpUrl) ??
      variables.optional('AWS_ENDPOINT_URL', format.httpUrl),
    region: text('AWS_REGION') ?? text('AWS_DEFAULT_REGION') ?? 'us-east-1',
    credentials: readCredentials(variables),
  };
}

function readCredentials(variables: Variables): BucketLocation['credentials'] {
  if (!variables.hasAny('AWS_ACCESS_KEY_ID') && !variables.hasAny('AWS_SECRET_ACCESS_KEY')) return undefined;
  const key = (expected: string): format.Format<string> => ({ ...format.anyText, expected });
  const sessionToken = variables.optional('AWS_SESSION_TOKEN', format.anyText);
  return {
    accessKeyId: variables.required('AWS_ACCESS_KEY_ID', key('the id of AWS_SECRET_ACCESS_KEY')),
    secretAccessKey: variables.required('AWS_SECRET_ACCESS_KEY', key('the secret of AWS_ACCESS_KEY_ID')),
    ...(sessionToken && { sessionToken }),
  };
}

/**
 * Where the archive is, for a command that needs few other settings.
 * @throws SettingsError that names every problem.
 */
export function readArchiveLocation(env: EnvironmentVariables): StoreLocation | undefined {
  const variables = new Variables(env);
  return variables.checked(archiveLocationOf(variables));
}
