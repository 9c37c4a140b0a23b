import { gitTreeProperties } from './git-trees.ts';

// A lost mode shows only at run 54, and a lost file that is both committed and ignored at run 99.
gitTreeProperties(150);
