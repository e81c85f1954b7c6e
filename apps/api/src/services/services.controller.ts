import { Controller, Delete, Get, Param } from '@nestjs/common';
import { Reads, type Json } from '../access/index.js';
import { badRequest, Call, Incoming } from '../http/index.js';
import { discover, listServices } from './queries.js';

@Controller('v1')
export class ServicesController {
  constructor(private readonly reads: Reads) {}

  @Get('services')
  list(@Incoming() call: Call): Promise<Json> {
    return this.reads.stored(call, (reader) => listServices(reader, call.query, call.listedNamespace));
  }

  @Get('service/:name')
  get(@Incoming() call: Call, @Param('name') name: string): Promise<Json> {
    return this.reads.stored(call, (reader) => discover(reader, call.query, call.namespace, name));
  }

  @Delete('service/:name/:id')
  remove(): never {
    throw badRequest(
      'Drover does not support deleting a service registration: it follows its allocation, so stop that instead',
    );
  }
}
