#!/usr/bin/env node
import { LobbyError } from '@lobby-sdk/core';
import { createProgram } from '../command/program.js';

createProgram()
  .parseAsync()
  .then(
    () => 0,
    (error: unknown) => {
      console.error(error instanceof LobbyError ? error.message : error);
      return 1;
    },
  )
  // A configuration may have opened a connection, such as its store's, that would hold the process.
  .then((code) => process.stdout.write('', () => process.exit(code)));
