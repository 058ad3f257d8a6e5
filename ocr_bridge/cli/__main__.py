from ocr_bridge.cli import main

main()
