import { type LocalInfraMode, readLocalSettings } from '@aviso/settings';
import { claimFolder } from './claim';
import type { LocalInfraError } from './errors';

/** A private server. Starting one again on the same folder and port finds the same data at the same address. */
export interface Server {
  /** Shuts it down cleanly, and resolves once it is gone. */
  stop(): Promise<void>;
  /** Ends it with no warning, as a crash would. */
  kill(): Promise<void>;
  /** Resolves if it ends without being asked to. */
  readonly crashed: Promise<LocalInfraError>;
}

export interface ServerOptions {
  /** This server's own folder, for its data and its log. */
  readonly folder: string;
  readonly port: number;
  /** The default is AVISO_LOCAL_INFRA. */
  readonly mode?: LocalInfraMode;
  /** Where downloaded programs are kept. The default is Aviso's folder in the user's cache. */
  readonly cacheDir?: string;
  /** For a server that lives only for a test. A container then gets no volume, and a broker is tuned to start cheaply. */
  readonly disposable?: boolean;
  /** Gives up a start that is under way. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (step: string) => void;
}

export type Launch = Required<ServerOptions>;

export function toLaunch(options: ServerOptions): Launch {
  const local = readLocalSettings(process.env);
  return {
    folder: options.folder,
    port: options.port,
    mode: options.mode ?? local.mode,
    cacheDir: options.cacheDir ?? local.cacheDir,
    disposable: options.disposable ?? false,
    signal: options.signal ?? new AbortController().signal,
    onProgress: options.onProgress ?? (() => undefined),
  };
}

/**
 * Claims the server's folder before `start` and releases it once the server is gone, so that two servers never share
 * their data.
 */
export async function startInFolder<T extends Server>(
  options: ServerOptions,
  start: (launch: Launch) => Promise<T>,
): Promise<T> {
  const release = claimFolder(options.folder);
  try {
    const server = await start(toLaunch(options));
    return {
      ...server,
      stop: () => server.stop().finally(release),
      kill: () => server.kill().finally(release),
    };
  } catch (error) {
    release();
    throw error;
  }
}
