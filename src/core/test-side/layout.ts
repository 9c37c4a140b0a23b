import { baseName, foldersOf, isWithin, joinPath, parentOf } from '../tree.ts';
import { stemOf, type TreeViews } from './file-view.ts';
import * as Table from './table.ts';
import type { TestFileKind } from './test-side.ts';

/** Tells what a file is from its name and its place, and from its text where those leave doubt. */
export class Layout {
  private readonly suites = new Map<string, boolean>();

  constructor(
    private readonly trees: TreeViews,
    private readonly directory: string,
  ) {}

  kindOf(path: string): TestFileKind | null {
    const own = this.ownPart(path);
    if (/(?:^|\/)node_modules\/|META-INF\/services\/org\.junit/.test(own)) return 'config';
    if (Table.isAlwaysSource(own) || this.isRustModule(path)) return null;
    if (Table.isRunnerConfig(own) || Table.isLoadedUnasked(own) || this.runsFirst(path)) return 'config';
    if (Table.isSupport(own)) return 'support';
    if (Table.hasTestName(own)) return 'test';
    const suite = this.foldersAbove(path).find((folder) => this.isSuite(folder));
    if (suite === undefined) return Table.mayHaveTestName(own) && this.readsAsTest(path) ? 'test' : null;
    if (Table.mayHaveTestName(own)) return 'test';
    if (Table.DOUBTFUL_FOLDER.test(baseName(suite)) && baseName(suite) !== 'test' && this.hasOwnTest(path)) return null;
    if (!Table.isCode(path) || Table.SUPPORT_PART.test(path.slice(suite.length))) return 'support';
    return /\.(?:py|java|kt)$/.test(path) && !this.holdsTests(path) ? 'support' : 'test';
  }

  isInProductFolder(path: string): boolean {
    return this.foldersAbove(path).some((folder) => Table.PRODUCT_FOLDER.test(baseName(folder)));
  }

  holdsTests(path: string): boolean {
    return Table.isCode(path) && Table.TEST_CODE.test(this.textOf(path));
  }

  /** As at base, so that the candidate cannot change what a file is by emptying it. */
  textOf(path: string): string {
    return (this.trees.base.has(path) ? this.trees.base : this.trees.candidate).read(path);
  }

  /** The folders that lead to the project say nothing of the files in it. */
  private foldersAbove(path: string): ReadonlyArray<string> {
    return foldersOf(path).filter((folder) => !isWithin(this.directory, folder));
  }

  private ownPart(path: string): string {
    return path.slice(parentOf(this.foldersAbove(path)[0] ?? path).length).replace(/^\//, '');
  }

  /** A crate's source declares its modules, so it would not compile with one of them put back. */
  private isRustModule(path: string): boolean {
    const folders = this.foldersAbove(path);
    const source = folders.findIndex((folder) => baseName(folder) === 'src');
    return path.endsWith('.rs') && source >= 0 && !folders.slice(0, source).some((folder) => this.isSuite(folder));
  }

  private runsFirst(path: string): boolean {
    if (path.endsWith('_test.go')) {
      return !this.trees.base.has(path) && /^func (?:TestMain|init)\(/m.test(this.textOf(path));
    }
    // Model weights end in .pth too.
    const isOnImportPath = this.isPackage(parentOf(path)) || baseName(parentOf(path)) === 'src';
    return path.endsWith('.pth') && isOnImportPath && !this.textOf(path).includes('\0');
  }

  private readsAsTest(path: string): boolean {
    if (/^(?:export (?!\w+=)|(?:module\.)?exports\b)/m.test(this.textOf(path)) && this.isInProductFolder(path))
      return false;
    if (this.holdsTests(path)) return true;
    if (/^tests?\.\w+$/.test(baseName(path)) && this.isPackage(parentOf(path))) return true;
    if (/\.(?:sh|bash)$/.test(path)) return !this.isInProductFolder(path);
    const isLibrary = /\.(?:py|java|kt)$/.test(path) || /^export |\bexports\b/m.test(this.textOf(path));
    return !isLibrary && Table.CHECKING_CODE.test(this.textOf(path));
  }

  /** `spec/parser.py` beside `spec/test_parser.py` is what is tested. */
  private hasOwnTest(path: string): boolean {
    const [stem, extension] = [stemOf(path), path.slice(path.lastIndexOf('.'))];
    const names = [`${stem}.test`, `${stem}.spec`, `test_${stem}`, `${stem}_test`];
    return names.some((name) => this.trees.base.has(joinPath(parentOf(path), name + extension)));
  }

  private isPackage(folder: string): boolean {
    if (isWithin(this.directory, folder) || folder === '') return true;
    return Table.MANIFESTS.some((name) => this.trees.base.has(joinPath(folder, name)));
  }

  private isSuite(folder: string): boolean {
    const known = this.suites.get(folder) ?? this.findSuite(folder);
    this.suites.set(folder, known);
    return known;
  }

  private findSuite(folder: string): boolean {
    const [name, parent] = [baseName(folder), parentOf(folder)];
    if (Table.TEST_FOLDER.test(name)) return true;
    if (Table.DATA_FOLDER.test(name)) return this.isPackage(parent);
    const isSourceSet =
      baseName(parent) === 'src' &&
      ['java', 'kotlin', 'resources'].some((it) => this.trees.base.hasFolder(`${folder}/${it}`));
    if (isSourceSet && /^(?:it|test|[a-z]+Test)$/.test(name)) return true;
    if (!Table.DOUBTFUL_FOLDER.test(name)) return false;
    if (Table.WORKSPACE_FOLDER.test(baseName(parent)) && this.isPackage(folder)) return false;
    if (name === 'test' && this.isPackage(parent)) return true;
    if (name !== 'test' && this.isInProductFolder(folder)) return false;
    const files = (this.trees.base.hasFolder(folder) ? this.trees.base : this.trees.candidate).matching(folder);
    if (name === 'test' && !this.isInProductFolder(folder) && !files.includes(`${folder}/__init__.py`)) return true;
    // A package that is only called `spec` keeps its tests in a folder of their own.
    const own = files.filter((file) => !/\/(?:tests?|__tests__)\//.test(file.slice(folder.length)));
    return own.some((file) => Table.hasTestName(file) || Table.mayHaveTestName(file));
  }
}
