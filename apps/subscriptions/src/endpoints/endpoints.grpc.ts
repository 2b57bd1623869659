import { type Actor, CurrentActor, Requires } from '@aviso/access';
import { EndpointService, Fields, GrpcController, Id } from '@aviso/grpc';
import { Keyed, type KeyedRequest } from '@aviso/idempotency';
import { PageQuery } from '@aviso/rest';
import { GrpcMethod } from '@nestjs/microservices';
import { EndpointCommands } from './endpoint-commands';
import { EndpointQueries } from './endpoint-queries';
import { EndpointSecrets } from './endpoint-secrets';
import { IfMatch } from './if-match';
import { CreateEndpoint, EditEndpoint, RollSecret } from './requests';
import type { EndpointPage, SecretView, TestEventView } from './responses';
import { NEEDS } from './routes';
import { TestEvents } from './test-events';

const SERVICE = EndpointService.name;

@GrpcController(EndpointService)
export class EndpointsGrpc {
  constructor(
    private readonly commands: EndpointCommands,
    private readonly queries: EndpointQueries,
    private readonly secrets: EndpointSecrets,
    private readonly tests: TestEvents,
  ) {}

  @GrpcMethod(SERVICE)
  @Requires(NEEDS.create)
  async createEndpoint(
    @CurrentActor() actor: Actor,
    @Fields(CreateEndpoint) request: CreateEndpoint,
    @Keyed() keyed?: KeyedRequest,
  ): Promise<object> {
    const { secret, warnings, ...endpoint } = await this.commands.create(actor, request, keyed);
    return { endpoint, secret, warnings };
  }

  @GrpcMethod(SERVICE)
  @Requires(NEEDS.get)
  async getEndpoint(@CurrentActor() actor: Actor, @Id() id: string): Promise<object> {
    return { endpoint: await this.queries.get(actor, id) };
  }

  @GrpcMethod(SERVICE)
  @Requires(NEEDS.list)
  listEndpoints(@CurrentActor() actor: Actor, @Fields(PageQuery) query: PageQuery): Promise<EndpointPage> {
    return this.queries.page(actor, query);
  }

  @GrpcMethod(SERVICE)
  @Requires(NEEDS.edit)
  async updateEndpoint(
    @CurrentActor() actor: Actor,
    @Id() id: string,
    @Fields(EditEndpoint, 'id') request: EditEndpoint,
    @Keyed() keyed?: KeyedRequest,
    @IfMatch() versions?: number[],
  ): Promise<object> {
    const { secret, warnings, ...endpoint } = await this.commands.edit(actor, id, request, {
      keyed,
      versions,
    });
    return { endpoint, secret, warnings };
  }

  @GrpcMethod(SERVICE)
  @Requires(NEEDS.delete)
  async deleteEndpoint(
    @CurrentActor() actor: Actor,
    @Id() id: string,
    @Keyed() keyed?: KeyedRequest,
    @IfMatch() versions?: number[],
  ): Promise<object> {
    await this.commands.delete(actor, id, { keyed, versions });
    return {};
  }

  @GrpcMethod(SERVICE)
  @Requires(NEEDS.rollSecret)
  rollSecret(
    @CurrentActor() actor: Actor,
    @Id() id: string,
    @Fields(RollSecret, 'id') request: RollSecret,
    @Keyed() keyed?: KeyedRequest,
    @IfMatch() versions?: number[],
  ): Promise<SecretView> {
    return this.secrets.roll(actor, id, request, keyed, versions);
  }

  @GrpcMethod(SERVICE)
  @Requires(NEEDS.revealSecret)
  revealSecret(@CurrentActor() actor: Actor, @Id() id: string): Promise<SecretView> {
    return this.secrets.reveal(actor, id);
  }

  @GrpcMethod(SERVICE)
  @Requires(NEEDS.test)
  sendTestEvent(
    @CurrentActor() actor: Actor,
    @Id() id: string,
    @Keyed() keyed?: KeyedRequest,
  ): Promise<TestEventView> {
    return this.tests.send(actor, id, keyed);
  }
}
