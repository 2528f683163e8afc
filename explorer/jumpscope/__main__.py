from jumpscope.cli import main

raise SystemExit(main())
