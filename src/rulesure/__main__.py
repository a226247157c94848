from rulesure.cli import main

main()
