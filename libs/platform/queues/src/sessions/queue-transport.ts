import {
  type Answer,
  Deadline,
  failureOf,
  type Message,
  type OnAddress,
  type Target,
  Transport,
} from '@aviso/outbound';
import { Overload } from './failures';

/**
 * What all queues have in common. An answer has no status code: it holds either the broker's receipt or an error. The
 * errors are in Aviso's own words, because a broker's may quote the credentials or the URL's query.
 */
export abstract class QueueTransport extends Transport {
  async send(message: Message, target: Target): Promise<Answer> {
    const startedAtMs = performance.now();
    const deadline = new Deadline(target.timeoutMs);
    let remoteAddress: string | undefined;
    const onAddress: OnAddress = (address) => (remoteAddress = address);
    const answer = (kind: Answer['kind'], error: string | null, receipt = ''): Answer => ({
      kind,
      askedWaitMs: 0,
      statusCode: null,
      error,
      excerpt: Buffer.from(receipt),
      remoteAddress,
      durationMs: Math.round(performance.now() - startedAtMs),
    });
    try {
      return answer('accepted', null, await this.publish(message, target, deadline, onAddress));
    } catch (error) {
      const failure = failureOf(error);
      const brokersFault = deadline.expired || failure instanceof Overload ? 'overloaded' : 'failed';
      return answer(failure.isLocal ? 'local_fault' : brokersFault, failure.message);
    } finally {
      deadline.clear();
    }
  }

  /** Resolves with a receipt for people to read, once the broker has confirmed the message. It settles by the deadline. */
  protected abstract publish(
    message: Message,
    target: Target,
    deadline: Deadline,
    onAddress: OnAddress,
  ): Promise<string>;
}
