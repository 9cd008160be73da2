"""Logic bricks in the .blend: a node tree, to which `Object.playgraph.logic` points."""
