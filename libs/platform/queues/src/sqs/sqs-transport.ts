import { createRequire } from 'node:module';
import type { Clock } from '@aviso/clock';
import {
  type Deadline,
  Failure,
  type Message,
  type OnAddress,
  type Target,
  type Transport,
} from '@aviso/outbound';
import type * as Aws4 from 'aws4';
import { QueueTransport } from '../sessions/queue-transport';
import { parseSqsUrl } from '../urls/sqs-url';
import { sendMessageRequest } from './send-message';
import { receiptOf } from './sqs-receipt';

/** Emulators take any region, and Amazon's hosts name their own. */
const DEFAULT_REGION = 'us-east-1';

/** Calls SendMessage over the webhooks' own transport, and so through the same guard, proxy and connections. */
export class SqsTransport extends QueueTransport {
  private readonly aws4 = createRequire(__filename)('aws4') as typeof Aws4;

  constructor(
    private readonly http: Transport,
    private readonly clock: Clock,
  ) {
    super();
  }

  /** The connections belong to the HTTP transport, which its owner closes. */
  close(): Promise<void> {
    return Promise.resolve();
  }

  protected async publish(
    message: Message,
    target: Target,
    _deadline: Deadline,
    onAddress: OnAddress,
  ): Promise<string> {
    const { environment, timeoutMs, tls, credentials } = target;
    const {
      access_key_id: accessKeyId,
      secret_access_key: secretAccessKey,
      session_token,
      region,
    } = credentials ?? {};
    // Given no credentials, aws4 would take the host's from the environment.
    if (!accessKeyId || !secretAccessKey) throw new Failure('The endpoint has no credentials to sign with');

    const queue = parseSqsUrl(target.url);
    const body = sendMessageRequest(message, queue);
    const request = {
      service: 'sqs',
      region: region ?? queue.region ?? DEFAULT_REGION,
      method: 'POST',
      host: queue.url.host,
      path: '/',
      body,
      headers: {
        'Content-Type': 'application/x-amz-json-1.0',
        'X-Amz-Target': 'AmazonSQS.SendMessage',
        'X-Amz-Date': new Date(this.clock.nowMs()).toISOString().replace(/[:-]|\.\d+/g, ''),
      },
    };
    const signed = this.aws4.sign(request, { accessKeyId, secretAccessKey, sessionToken: session_token });
    // The HTTP transport writes these two itself, with the values that were signed.
    const { Host, 'Content-Length': length, ...headers } = signed.headers as Record<string, string>;
    const answer = await this.http.send(
      { headers, body },
      { url: `${queue.url.origin}/`, environment, timeoutMs, tls },
    );
    if (answer.remoteAddress) onAddress(answer.remoteAddress);
    return receiptOf(answer, message.body);
  }
}
