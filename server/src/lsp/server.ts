import { type Connection, TextDocumentSyncKind } from 'vscode-languageserver';
import { version } from '../../../package.json';
import type { Host } from '../core/host';
import { annotationCapabilities, serveAnnotations } from './annotations';
import { editingCapabilities, serveEditing } from './editing';
import { serveJobs } from './jobs';
import { servePanels } from './panels';
import { Workspace } from './workspace';

/** `links` gives the address of each diagnostic's entry in the docs. */
export function serve(connection: Connection, host: Host, links: ReadonlyMap<string, string>): void {
  connection.onInitialize((client) => {
    const workspace = new Workspace(connection, client, host, links);
    for (const attach of [serveAnnotations, serveEditing, servePanels, serveJobs]) attach(workspace);
    return {
      serverInfo: { name: 'slotwise', version },
      capabilities: {
        textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental },
        workspace: { workspaceFolders: { supported: true } },
        ...annotationCapabilities,
        ...editingCapabilities,
      },
    };
  });
  connection.listen();
}
