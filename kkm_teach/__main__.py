from kkm_teach.cli import main

raise SystemExit(main())
