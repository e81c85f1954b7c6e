import { Module } from '@nestjs/common';
import { OPTIONS, type ApiOptions } from '../options.js';
import { Keyring } from './keyring.js';
import { VariableWrites } from './variable-writes.js';
import { VariablesController } from './variables.controller.js';

@Module({
  controllers: [VariablesController],
  providers: [
    { provide: Keyring, inject: [OPTIONS], useFactory: (options: ApiOptions) => new Keyring(options.variablesKey) },
    VariableWrites,
  ],
})
export class VariablesModule {}
