from gerund.cli.main import main

main()
